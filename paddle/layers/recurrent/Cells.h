#pragma once

#include <optional>

#include "paddle/kernels/RnnCells.h"
#include "paddle/layers/LayerContext.h"

// Reads the settings that LSTM and GRU layers share with their single steps.

namespace paddle {

/// The candidate, gate and state activations. It takes the layer's `active_type`.
kernel::CellFunctions cellFunctions(LayerContext& layer);
/// The recurrent weight, of `blocks` · size² elements.
Value cellWeight(const LayerContext& layer, int64_t blocks);
/// The bias, of `blocks` · size elements, if the layer has one.
std::optional<Value> cellBias(const LayerContext& layer, int64_t blocks);

}  // namespace paddle
