#pragma once

#include "paddle/base/Range.h"
#include "paddle/graph/Graph.h"

// Ops that rearrange the matrix of a whole batch.

namespace paddle {

/// The parts' rows, side by side.
Value concat(const std::vector<Value>& parts);

/// Those columns of each row.
Value sliceColumns(Value x, Range range);

/// x₀ x₁ … x₀ x₁ …
Value tile(Value x, int64_t times);

/// x₀ x₀ … x₁ x₁ …
Value repeatInterleave(Value x, int64_t times);

/// The same numbers in the same order, as rows of `width` that form no sequences.
Value reshape(Value x, int64_t width);

/// The numbers of x, in the rows and sequences of `like`, which has as many.
Value reshapeAs(Value x, Value like);

/// Its width is the number of rows of x, and its rows form no sequences.
Value transpose(Value x, int64_t declaredWidth);

/// If x has a single row, that row for each row of `like`. Otherwise x.
Value broadcastRows(Value x, Value like);

/// The width of x, or if that is kVariableWidth, the one that the config declares for it.
int64_t declaredWidth(Value x);

/// A base for the ops at which a kVariableWidth begins.
struct StartsVariableWidth {
  int64_t declaredWidth = 0;
};

}  // namespace paddle
