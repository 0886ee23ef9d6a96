#pragma once

#include <optional>

#include "paddle/base/Range.h"
#include "paddle/graph/Graph.h"

// Sliding windows over time. A window stays within its outer sequence.

namespace paddle {

/// Row t is the concatenation of x[t + window.begin] to x[t + window.end − 1]. Beyond the ends of a
/// sequence it reads zeros, or `padding`, which has the rows needed before a sequence and then
/// those needed after it.
Value contextWindow(Value x, Range window, std::optional<Value> padding);

/// The last `count` rows before this batch, when the batches are consecutive parts of one sequence.
/// Before the first batch come `padding` or zeros, so only that batch gives the padding a gradient.
Value carriedContext(Value x, int64_t count, std::optional<Value> padding);

/// Row (lookahead) convolution, as in Deep Speech 2: y[t] = Σ filters[j] ∘ x[t + j], cut off at the
/// end of the sequence.
Value rowConvolution(Value x, Value filters);

}  // namespace paddle
