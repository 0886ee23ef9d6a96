#pragma once

#include "paddle/distributed/Communicator.h"
#include "paddle/parameter/Gradient.h"
#include "paddle/proto/TrainerConfig.pb.h"

// Reports on the batch that has just been trained on. They copy to the host, and are slow.

namespace paddle {

/// A line for each parameter with the sizes of its values, gradient and own rates.
void logParameterStatistics(Communicator communicator, const Parameters& parameters,
                            std::span<const Gradients> gradients);

/// A line for each parameter whose gradient went beyond its clipping threshold.
void logClipping(Communicator communicator, const Parameters& parameters,
                 std::span<const Gradients> gradients, const OptimizationConfig& config);

}  // namespace paddle
