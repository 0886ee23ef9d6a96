#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Function.h"

namespace paddle {

/// Leaves ids and sparse rows as they are.
Value map(const Function& function, Value x);

/// a ∘ b. If b has width 1 it scales whole rows, and if it is a parameter of one row, columns.
Value operator*(Value a, Value b);

/// Each row of x times its number in the column `scales`, whose sequences the result takes.
Value scaleRows(Value scales, Value x);

/// Each row of x ∘ the single row `scales`, which may be computed.
Value scaleColumns(Value x, Value scales);

/// Each row of x to the power of its number in the column `exponents`.
Value powRows(Value exponents, Value x);

/// `number` in `width` columns, for each row of `like`.
Value fullLike(Value like, int64_t width, float number);

/// 1 where x is above the threshold, or with `orEqual` at it, else 0. It has no gradient.
Value greaterThan(Value x, float threshold, bool orEqual = false);

struct MapOp : RowWiseOp {
  explicit MapOp(const Function& f) : function(f) {}
  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  bool hasInexactGradient(OpContext& context) const override;
  OpAttributes attributes() const override { return {"elementwise", {{"function", function}}}; }

  Function function;
};

}  // namespace paddle
