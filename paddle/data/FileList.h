#pragma once

#include <string>
#include <vector>

#include "paddle/proto/DataConfig.pb.h"

namespace paddle {

/// The source's files, or its provider's entries.
std::vector<std::string> listEntries(const DataConfig& data);

/// Has the source read all of `input` in place of its own entries. That is one entry, or a list
/// file whose name ends with `.list`.
void overrideInput(const std::string& input, DataConfig& data);

}  // namespace paddle
