#pragma once

#include <string>
#include <vector>

#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// For each element of an `as_sparse` data layer, whether a row that is trained on names it. It
/// reads the training files until it has seen them all.
std::vector<bool> seenIndices(const TrainerConfig& config, const std::string& layer);

}  // namespace paddle
