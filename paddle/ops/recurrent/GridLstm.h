#pragma once

#include <optional>

#include "paddle/graph/Graph.h"
#include "paddle/kernels/RnnCells.h"

namespace paddle {

/// The multi-dimensional LSTM (Graves et al., 2007), v1's mdlstmemory. Each sequence is a grid, and
/// each axis has its own forget gate. Axis k is traversed in increasing order if `upwards[k]`. With
/// one axis, any sequence is a grid.
Value gridLstm(Value x, Value weight, std::optional<Value> bias,
               const kernel::CellFunctions& functions, std::vector<bool> upwards);

}  // namespace paddle
