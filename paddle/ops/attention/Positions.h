#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/tensor/Tensor.h"

namespace paddle {

/// For each step of x's innermost sequences its position, counted from `first`, as an id below
/// `limit`. A longer sequence is an error.
Value positions(Value x, int32_t first, int32_t limit);

/// Each row's position in its innermost sequence, from 0.
std::vector<int32_t> positionsOfRows(const Tensor& x);

}  // namespace paddle
