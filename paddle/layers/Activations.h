#pragma once

#include "paddle/layers/LayerContext.h"

namespace paddle {

/// Applies the activation that the config calls `name`. Ids and sparse rows stay as they are.
Value activate(const LayerContext& layer, const std::string& name, Value z);

}  // namespace paddle
