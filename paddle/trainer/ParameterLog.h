#pragma once

#include "paddle/distributed/Cluster.h"
#include "paddle/parameter/Gradient.h"
#include "paddle/proto/TrainerConfig.pb.h"

// Reports on the batch that has just been trained on. They copy to the host, and are slow.

namespace paddle {

/// A line for each parameter with the sizes of its values, gradient and own rates.
void logParameterStatistics(Cluster cluster, const Parameters& parameters,
                            std::span<const Gradients> gradients);

/// A line for each parameter whose gradient went beyond its clipping threshold.
void logClipping(Cluster cluster, const Parameters& parameters,
                 std::span<const Gradients> gradients, const OptimizationConfig& config);

}  // namespace paddle
