#pragma once

#include "paddle/graph/Graph.h"

// The squares of a float32 overflow from 2e19 on, and vanish below 1e-19. So a vector whose length
// is far from 1 is multiplied by a power of two before its norm is taken, which rounds nothing.
// A batch without such a vector is not even copied.

namespace paddle {

enum class Rescale { kLargeAndSmall, kLargeOnly };

/// Each row of x is so many vectors of equal size. For each, a factor that makes it safe to square,
/// which is 1 for an ordinary one. It passes no gradient.
Value normScales(Value x, int64_t vectorsPerRow = 1, Rescale which = Rescale::kLargeAndSmall);

/// Each vector of x times its number in `scales`.
Value rescale(Value x, Value scales);

inline Value rescale(Value x) { return rescale(x, normScales(x)); }

}  // namespace paddle
