#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// Dropout (Srivastava et al., 2014). Zeroes each element with probability `rate`. As in v1, the
/// others are not scaled up: the layer scales at test time instead.
Value dropout(Value x, float rate);

}  // namespace paddle
