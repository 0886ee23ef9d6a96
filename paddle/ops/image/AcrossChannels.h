#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/ResponseNorm.h"

// Ops on the channels of each cell of images, which are given and returned channels-first.

namespace paddle {

Value lrn(Value x, int64_t channels, const LrnSettings& norm);

/// scales[c] · x[c] / √(Σ x[j]² + epsilon), where `scales` is a column.
Value normalizeEachCell(Value x, int64_t channels, Value scales, float epsilon);

/// The maximum of each run of `groups` channels. On a tie the first takes the gradient.
Value maxout(Value x, int64_t channels, int64_t groups);

}  // namespace paddle
