#pragma once

#include "paddle/parameter/Parameter.h"
#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// Sets to 0 the random weights of each `as_sparse` index that the training table lacks. They get
/// no gradient, so the index counts for nothing wherever the model is run.
void clearUnseenWeights(const TrainerConfig& config, Parameters& parameters);

}  // namespace paddle
