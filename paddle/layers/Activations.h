#pragma once

#include <optional>

#include "paddle/kernels/Function.h"
#include "paddle/layers/LayerContext.h"

namespace paddle {

/// Empty for the softmaxes, and for a name that is unknown.
std::optional<Function> elementwiseActivation(const std::string& name);

/// Applies the activation that the config calls `name`. Ids and sparse rows stay as they are.
Value activate(const LayerContext& layer, const std::string& name, Value z);

}  // namespace paddle
