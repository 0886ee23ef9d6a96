#pragma once

#include "paddle/parameter/Parameter.h"
#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// Zeroes the randomly initialized weights of each `as_sparse` feature that never occurs in the
/// training table. They get no gradient, and would add noise to predictions on data that has it.
void clearUnseenWeights(const TrainerConfig& config, Parameters& parameters);

}  // namespace paddle
