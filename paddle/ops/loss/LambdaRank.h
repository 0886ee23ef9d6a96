#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// Each sequence is a list of items, and each of its rows gets the list's NDCG over the first
/// `topK` ranks. That has no derivative. The gradient is LambdaRank's instead, over the pairs whose
/// better item is among the first `sortSize` (−1: all) by grade. It is worked out on the host.
Value lambdaRank(Value scores, Value grades, int topK, int sortSize);

}  // namespace paddle
