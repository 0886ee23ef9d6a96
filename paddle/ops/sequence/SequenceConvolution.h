#pragma once

#include <optional>

#include "paddle/base/Range.h"
#include "paddle/graph/Graph.h"

// Ops that look at the neighbours of each row within its outer sequence.

namespace paddle {

/// Row t is x[t + window.begin] to x[t + window.end − 1], side by side. The rows of `padding` lie
/// before and after every sequence, as many as the window needs on each side; by default, zeros.
Value contextWindow(Value x, Range window, std::optional<Value> padding);

/// The `count` rows of a stream that came before this batch, which must be one sequence. The stream
/// starts with `padding`, or with zeros. Only the first batch gives the padding a gradient.
Value carriedContext(Value x, int64_t count, std::optional<Value> padding);

/// y[t] = Σ filters[j] ∘ x[t + j], as far as the sequence goes.
Value rowConvolution(Value x, Value filters);

}  // namespace paddle
