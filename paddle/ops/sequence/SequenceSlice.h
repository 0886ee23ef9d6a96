#pragma once

#include <optional>

#include "paddle/graph/Graph.h"

// Ops that concatenate, reshape and slice sequences along time. Positions count from 0 within their
// sequence, and are copied to the host. A row of float positions ends at its first −1.

namespace paddle {

/// For each sample, the rows of a and then those of b.
Value concatSequences(Value a, Value b);

/// Views each sequence's elements as rows of `width`. If x is not a sequence, each row counts as
/// one.
Value reshapeSequences(Value x, int64_t width);

/// From each sequence, `sizes` rows starting at `offsets`. Both are ids, one for each sequence.
Value narrowSequences(Value x, Value offsets, Value sizes);

/// Cuts each sequence down to its first row, if it has one. The sequences are those of `like`,
/// which has as many rows as x.
Value truncateToFirstStep(Value x, Value like);

/// The slices from `firsts` to `lasts`, inclusive. Both have a row for each innermost sequence, and
/// default to its two ends. Each slice is an innermost sequence of the result.
Value sliceSequences(Value x, std::optional<Value> firsts, std::optional<Value> lasts);

/// Gathers the sub-sequences at `positions` from each sample, in that order.
Value selectSubSequences(Value x, Value positions);

}  // namespace paddle
