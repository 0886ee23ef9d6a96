#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/math/Function.h"

namespace paddle {

Value map(const Function& function, Value x);

/// a ∘ b. If b has width 1 it scales whole rows, and if it is a parameter of one row, columns.
Value operator*(Value a, Value b);

/// Sparse rows or ids, written out in full. With `onesOnly`, each column that has an entry gets
/// a 1.
Value toDense(Value x, int64_t width, bool onesOnly = false);

/// Zeroes each element with probability `rate`, and leaves the others unscaled.
Value dropout(Value x, float rate);

struct MapOp : Op {
  explicit MapOp(const Function& f) : function(f) {}
  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  bool departsFromDerivative(OpContext& context) const override;

  Function function;
};

}  // namespace paddle
