#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Lrn.h"

// Normalizations across the channels of each pixel. They take and return NCHW.

namespace paddle {

/// Local response normalization (Krizhevsky et al., 2012): x[c] / (1 + scale · Σ x[j]²)^power,
/// where j runs over a window of `size` channels around c.
Value lrn(Value x, int64_t channels, const LrnSettings& norm);

/// scales[c] · x[c] / √(Σ x[j]² + epsilon), over all channels j. `scales` has width 1.
Value l2NormalizeChannels(Value x, int64_t channels, Value scales, float epsilon);

}  // namespace paddle
