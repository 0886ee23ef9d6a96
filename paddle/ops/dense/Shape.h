#pragma once

#include "paddle/graph/Graph.h"

// Ops that rearrange the matrix of a whole batch.

namespace paddle {

/// The same numbers in the same order, as rows of `width` that form no sequences.
Value withRowsOf(int64_t width, Value x);

/// The numbers of x, in the rows and sequences of `like`, which has as many.
Value shapedLike(Value like, Value x);

/// Its width is the number of rows of x, and its rows form no sequences.
Value transposed(Value x, int64_t declaredWidth);

/// If x has a single row, that row for each row of `like`. Otherwise x.
Value repeatedIfSingle(Value x, Value like);

/// The width of x, or if that is kVariableWidth, the one that the config declares for it.
int64_t declaredWidth(Value x);

/// Its output is the memory of input 0, perhaps in another shape.
struct ViewOp : Op {
  void backward(OpContext& context) const override;
  bool passesGradientTo(int input) const override { return input == 0; }
  bool aliasesInput() const override { return true; }
};

/// A base for the ops at which a kVariableWidth begins.
struct StartsVariableWidth {
  int64_t declaredWidth = 0;
};

}  // namespace paddle
