#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// Dropout (Srivastava et al., 2014). Zeroes each element with probability `rate`. The others
/// are multiplied by `scale`.
Value dropout(Value x, float rate, float scale = 1);

}  // namespace paddle
