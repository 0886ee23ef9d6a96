#pragma once

#include <optional>

#include "paddle/kernels/Function.h"
#include "paddle/layers/LayerContext.h"

namespace paddle {

/// The function of that activation. Empty for the softmaxes and for an unknown name.
std::optional<Function> elementwiseActivation(const std::string& name);

/// Applies the activation that the config calls `name`, unless the layer has applied it itself.
Value activate(const LayerContext& layer, const std::string& name, Value z);

}  // namespace paddle
