#pragma once

#include <optional>
#include <string>

#include "paddle/proto/ModelConfig.pb.h"

// Comparisons of a config's model with the one that a checkpoint was trained with. Each describes
// the first difference, if there is one. Devices and the optimizer's settings do not count.

namespace paddle {

/// Compares all layers and recurrent groups, and the outputs.
std::optional<std::string> diffNetworks(const ModelConfig& trained, const ModelConfig& now);

/// Compares the layers that both have, and that the trained outputs depend on.
std::optional<std::string> diffTrainedLayers(const ModelConfig& trained, const ModelConfig& now);

std::optional<std::string> diffEvaluators(const ModelConfig& trained, const ModelConfig& now);

}  // namespace paddle
