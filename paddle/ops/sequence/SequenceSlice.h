#pragma once

#include <optional>

#include "paddle/graph/Graph.h"

// Ops that join sequences, cut them anew, or select from them. Positions count from 0 within their
// own sequence. Where they are floats, a row of them ends at its first −1. An op that is given
// positions reads them back to the host.

namespace paddle {

/// For each sample, the rows of a and then those of b.
Value concatSequences(Value a, Value b);

/// Each sequence's numbers as rows of `width`. A row that is in no sequence counts as one.
Value reshapeSequences(Value x, int64_t width);

/// From each sequence, `sizes` rows from `offsets` on. Both are ids, one for each sequence.
Value narrowSequences(Value x, Value offsets, Value sizes);

/// The slices from `firsts` to `lasts`, which have a row for each innermost sequence, and default
/// to its two ends. Each slice is an innermost sequence of the result.
Value sliceSequences(Value x, std::optional<Value> firsts, std::optional<Value> lasts);

/// The listed sub-sequences of each sample, in the listed order.
Value selectSubSequences(Value x, Value positions);

}  // namespace paddle
