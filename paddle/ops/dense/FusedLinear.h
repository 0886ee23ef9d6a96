#pragma once

#include <optional>

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Function.h"
#include "paddle/ops/dense/Vjp.h"

namespace paddle {

/// The matmul x · weight. If x is sparse or ids, this is an embedding lookup: only the rows of the
/// weight that x selects are read, and only they get a gradient.
Value matmul(Value x, Value weight);

/// x · weightᵀ. Whatever its shape, the weight is viewed as `width` rows as wide as x.
Value matmulTransposed(Value x, Value weight, int64_t width);

Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value sum(const std::vector<Value>& terms);

/// Adds the single row `bias` to every row of x.
Value addBias(Value x, Value bias);

/// activation(Σ terms + bias), where a term is x · weight or scale · x. Each function above emits
/// one of these, and the pass `fuseLinear` merges chains of them. The terms then accumulate in the
/// output's memory, and the bias and the activation are the epilogue of the last GEMM.
struct FusedLinearOp : RowWiseOp, HasVjp {
  /// `x` and `weight` are indices into the node's inputs.
  struct Term {
    int x = 0;
    std::optional<int> weight;
    float scale = 1;
    bool isTransposed = false;
  };

  std::vector<Term> terms;
  std::optional<int> bias;
  Function activation;
  int64_t width = 0;
  bool expectsSparseGradient = false;  // Set by `markSparseGradients`.

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  void vjp(VjpContext& context) const override;
  OpAttributes attributes() const override;
};

/// A FusedLinearOp node with value ids instead of input indices, which is the form that passes
/// edit.
struct FusedLinearParts {
  using Term = FusedLinearOp::Term;

  std::vector<Term> terms;
  std::optional<ValueId> bias;
  Function activation;
  int64_t width = 0;

  static FusedLinearParts of(const Node& node);
  void writeTo(Node& node) const;
};

}  // namespace paddle
