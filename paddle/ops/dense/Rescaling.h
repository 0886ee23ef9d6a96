#pragma once

#include "paddle/graph/Graph.h"

// Keeps norms from overflowing and underflowing. The square of a float32 overflows from 2e19 on,
// and underflows below 1e-19. So a vector whose length is far from 1 is first multiplied by a power
// of two, which is exact. A batch without such a vector is not copied.

namespace paddle {

enum class Rescale { kLargeAndSmall, kLargeOnly };

/// Splits each row of x into `vectorsPerRow` vectors, and gives each a factor that makes it safe to
/// square: 1, unless it is huge or tiny. It has no gradient.
Value normScales(Value x, int64_t vectorsPerRow = 1, Rescale which = Rescale::kLargeAndSmall);

/// Multiplies each vector of x by its factor in `scales`.
Value rescale(Value x, Value scales);

inline Value rescale(Value x) { return rescale(x, normScales(x)); }

}  // namespace paddle
