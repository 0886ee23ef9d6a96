#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Function.h"
#include "paddle/ops/dense/Vjp.h"

namespace paddle {

/// Applies a scalar function, such as an activation, to each element. The identity adds no node.
Value map(const Function& function, Value x);

/// The elementwise product a ∘ b. b is broadcast if it has width 1, or is a parameter with one row.
Value operator*(Value a, Value b);

/// y[i, j] = scales[i] · x[i, j]. The result has the sequence offsets of `scales`.
Value scaleRows(Value scales, Value x);

/// y[i, j] = x[i, j] · scales[j]. `scales` is a single row, and need not be a parameter.
Value scaleColumns(Value x, Value scales);

/// y[i, j] = pow(x[i, j], exponents[i])
Value powRows(Value exponents, Value x);

/// A value with the rows of `like` and `width` columns, filled with `number`.
Value fullLike(Value like, int64_t width, float number);

/// 1 where x > threshold (with `orEqual`, x ≥ threshold), else 0. It has no gradient.
Value greaterThan(Value x, float threshold, bool orEqual = false);

struct MapOp : RowWiseOp, HasVjp {
  explicit MapOp(const Function& f) : function(f) {}
  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  void vjp(VjpContext& context) const override;
  bool hasInexactGradient(OpContext& context) const override;
  OpAttributes attributes() const override { return {"elementwise", {{"function", function}}}; }

  Function function;
};

}  // namespace paddle
