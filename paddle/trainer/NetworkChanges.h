#pragma once

#include <optional>
#include <string>

#include "paddle/proto/ModelConfig.pb.h"

// How a config's network differs from the one that a checkpoint was trained with. Each gives the
// first difference in words, or nothing. Devices and the optimizer's settings do not count.

namespace paddle {

/// In any layer or recurrent group, or in the outputs.
std::optional<std::string> changeOfNetwork(const ModelConfig& trained, const ModelConfig& now);

/// In a layer that both have, and that the trained outputs were computed from.
std::optional<std::string> changeOfTrainedLayer(const ModelConfig& trained, const ModelConfig& now);

std::optional<std::string> changeOfEvaluators(const ModelConfig& trained, const ModelConfig& now);

}  // namespace paddle
