#pragma once

#include <string>
#include <vector>

#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// For each index of an `as_sparse` data layer, whether it occurs in a training row. The scan stops
/// early once all have been seen.
std::vector<bool> seenIndices(const TrainerConfig& config, const std::string& layer);

}  // namespace paddle
