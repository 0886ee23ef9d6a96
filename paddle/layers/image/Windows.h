#pragma once

#include "paddle/kernels/Window.h"
#include "paddle/layers/LayerContext.h"

// A layer without depth ignores the `_z` fields, whose defaults include a padding of 1.

namespace paddle {

Window windowOf(const LayerContext& layer, const ConvConfig& config, bool hasDepth);
Window windowOf(const LayerContext& layer, const PoolConfig& config, bool hasDepth);

}  // namespace paddle
