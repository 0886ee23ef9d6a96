#pragma once

#include <string>
#include <vector>

#include "paddle/math/Batch.h"

namespace paddle {

/// What a record of a ProtoData file is.
enum class ProtoRecord { kRow, kSample };

/// The samples of one ProtoData file, gzipped or not. Every column keeps its boundaries, and has
/// the lowest level that this file needs; `raiseLevels` can bring it in line with other files.
/// Memory is taken as bytes arrive, and never on the word of a length or a dimension.
SampleBlock readProtoFile(const std::string& path, ProtoRecord record,
                          const std::vector<std::string>& slotNames);

/// Gives the columns the levels of `slots`, and drops the boundaries that those do not need.
void raiseLevels(SampleBlock& block, const std::vector<Type>& slots);

}  // namespace paddle
