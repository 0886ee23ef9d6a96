#pragma once

#include "paddle/distributed/Communicator.h"
#include "paddle/proto/TrainerConfig.pb.h"
#include "paddle/tensor/Type.h"

// What the ranks must have in common, as lines for `Communicator::requireSame`.

namespace paddle {

/// The model and its settings. The data sources may differ.
std::vector<std::string> fingerprintOf(const TrainerConfig& config);
std::vector<std::string> fingerprintOf(const ModelConfig& model, std::span<const Type> slots);

}  // namespace paddle
