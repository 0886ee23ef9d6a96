#pragma once

#include <optional>

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Cells.h"

namespace paddle {

/// An LSTM over sequences that are grids, with a forget gate for each axis. Axis k is walked
/// upwards if `upwards[k]`. With one axis, any sequence is a grid.
Value gridLstm(Value x, Value weight, std::optional<Value> bias,
               const kernel::CellFunctions& functions, std::vector<bool> upwards);

}  // namespace paddle
