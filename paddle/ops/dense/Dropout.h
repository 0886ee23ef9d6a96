#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// Zeroes each element with probability `rate`, and leaves the others unscaled.
Value dropout(Value x, float rate);

}  // namespace paddle
