#pragma once

#include "paddle/base/Range.h"
#include "paddle/graph/Graph.h"

// Ops that concatenate, slice, repeat, reshape, transpose and broadcast a batch's matrix.

namespace paddle {

/// Concatenates along the columns.
Value concat(const std::vector<Value>& parts);

/// x[:, range.begin:range.end]
Value sliceColumns(Value x, Range range);

/// Repeats each row as a whole: x₀ x₁ … x₀ x₁ …
Value tile(Value x, int64_t times);

/// Repeats each element: x₀ x₀ … x₁ x₁ …
Value repeatInterleave(Value x, int64_t times);

/// A view of x as rows of `width`. The result is not a sequence.
Value reshape(Value x, int64_t width);

/// A view of x with the shape and sequence offsets of `like`, which has as many elements.
Value reshapeAs(Value x, Value like);

/// xᵀ, which is not a sequence. Its width is the number of rows in the batch, so its type has
/// kVariableWidth; `declaredWidth` is the size that the config gives it.
Value transpose(Value x, int64_t declaredWidth);

/// If x has a single row, repeats it for each row of `like`. Otherwise it copies x.
Value broadcastRows(Value x, Value like);

/// The width of x, or if that is kVariableWidth, the one that the config declares for it.
int64_t declaredWidth(Value x);

/// A base class of the ops that give a kVariableWidth from inputs of fixed width.
struct StartsVariableWidth {
  int64_t declaredWidth = 0;
};

}  // namespace paddle
