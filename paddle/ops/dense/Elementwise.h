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
Value raiseRows(Value exponents, Value x);

/// `number` in `width` columns, for each row of `like`.
Value filled(Value like, int64_t width, float number);

/// Sparse rows or ids, written out in full. With `onesOnly`, each column that has an entry gets
/// a 1.
Value toDense(Value x, int64_t width, bool onesOnly = false);

/// Zeroes each element with probability `rate`, and leaves the others unscaled.
Value dropout(Value x, float rate);

struct MapOp : RowWiseOp {
  explicit MapOp(const Function& f) : function(f) {}
  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  bool hasInexactGradient(OpContext& context) const override;
  OpAttributes attributes() const override { return {"map_each", {{"function", function}}}; }

  Function function;
};

}  // namespace paddle
