#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// For each innermost sequence, the positions of its `count` highest scores, best first, padded
/// with −1. It runs on the host, and has no gradient.
Value topK(Value scores, int64_t count);

/// The top-k error of each row: 0 if its label is among the `topK` highest scores, else 1. It has
/// no gradient.
Value topKError(Value scores, Value labels, int topK);

}  // namespace paddle
