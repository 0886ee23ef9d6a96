#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// The maximum of each run of `groups` channels. On a tie the first takes the gradient.
Value maxout(Value x, int64_t channels, int64_t groups);

}  // namespace paddle
