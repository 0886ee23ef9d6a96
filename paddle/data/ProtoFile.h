#pragma once

#include <string>
#include <vector>

#include "paddle/data/ParsedFiles.h"

namespace paddle {

/// What a record of a ProtoData file is.
enum class ProtoRecord { kRow, kSample };

/// Parses one ProtoData file, gzipped or not, into one block at least. Every column keeps its
/// boundaries, and has the lowest level that its block needs; `raiseLevels` can bring it in line
/// with the others. Memory is taken as bytes arrive, and never on the word of a length or a
/// dimension.
std::unique_ptr<FileParser> parseProtoFile(const std::string& path, ProtoRecord record,
                                           const std::vector<std::string>& slotNames);

/// Gives the columns the levels of `slots`, and drops the boundaries that those do not need.
void raiseLevels(SampleBlock& block, const std::vector<Type>& slots);

}  // namespace paddle
