#pragma once

#include "paddle/distributed/Communicator.h"
#include "paddle/proto/TrainerConfig.pb.h"
#include "paddle/tensor/TensorType.h"

// Fingerprints: what must be the same on all ranks, as lines for `Communicator::requireSame`.

namespace paddle {

/// The model and its settings. The data sources may differ.
std::vector<std::string> fingerprintOf(const TrainerConfig& config);
/// The type of each input.
std::vector<std::string> fingerprintOf(const ModelConfig& model, std::span<const TensorType> slots);

}  // namespace paddle
