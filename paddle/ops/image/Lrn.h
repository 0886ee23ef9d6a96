#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/ResponseNorm.h"

// Ops on the channels of each cell of images, which are given and returned channels-first.

namespace paddle {

Value lrn(Value x, int64_t channels, const LrnSettings& norm);

/// scales[c] · x[c] / √(Σ x[j]² + epsilon), where `scales` is a column.
Value l2NormalizeChannels(Value x, int64_t channels, Value scales, float epsilon);

}  // namespace paddle
