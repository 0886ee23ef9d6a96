#pragma once

#include <string>
#include <vector>

#include "paddle/data/ParsedFiles.h"

namespace paddle {

/// What one record of a ProtoData file holds: a row (type "proto") or a whole sample (type
/// "proto_sequence").
enum class ProtoRecord { kRow, kSample };

/// Opens a parser of one ProtoData file, gzipped or not, which yields at least one block. Each slot
/// keeps all its offsets and has the lowest sequence level that the block needs; see `raiseLevels`.
/// Memory is allocated as bytes arrive, so a corrupt length or dimension cannot exhaust it.
std::unique_ptr<FileParser> parseProtoFile(const std::string& path, ProtoRecord record,
                                           const std::vector<std::string>& slotNames);

/// Sets each slot's sequence level to that in `slots`, and drops the offsets that it does not need.
void raiseLevels(SampleBlock& block, const std::vector<TensorType>& slots);

}  // namespace paddle
