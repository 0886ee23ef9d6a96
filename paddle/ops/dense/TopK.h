#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// For each innermost sequence, the positions of its `count` highest scores, best first.
Value topK(Value scores, int64_t count);

/// For each row, 0 if its label is among the `topK` largest scores, else 1. It has no gradient.
Value topKError(Value scores, Value labels, int topK);

}  // namespace paddle
