#pragma once

#include "paddle/distributed/Cluster.h"
#include "paddle/proto/TrainerConfig.pb.h"
#include "paddle/tensor/Type.h"

// What the ranks must have in common, as lines for `Cluster::requireSame`.

namespace paddle {

/// The model and its settings. The data sources may differ.
std::vector<std::string> factsOf(const TrainerConfig& config);
std::vector<std::string> factsOf(const ModelConfig& model, std::span<const Type> slots);

}  // namespace paddle
