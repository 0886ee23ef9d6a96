#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// Maxout (Goodfellow et al., 2013): the maximum of each `groups` adjacent channels. On a tie the
/// first gets the gradient. Takes and returns NCHW.
Value maxout(Value x, int64_t channels, int64_t groups);

}  // namespace paddle
