#pragma once

#include "paddle/graph/Graph.h"

// A linear-chain conditional random field over N tags, worked out on the host. A path scores
// start[first tag] + Σ x[t][tag t] + Σ transition[tag t − 1][tag t] + end[last tag]. The N + 2 rows
// of `weights` are start, end, and the transitions from each tag.

namespace paddle {

/// For each sequence, ln Σ exp(score of a path) − the score of its labels.
Value crfCost(Value x, Value labels, Value weights);

/// The path with the highest score, as ids. Ties go to the lowest tag.
Value crfBestPath(Value x, Value weights);

}  // namespace paddle
