#pragma once

#include <optional>

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Function.h"

namespace paddle {

/// x · weight. If x is sparse or ids, only the rows of the weight that it names are read, and only
/// they get a gradient.
Value matmul(Value x, Value weight);

/// x · weightᵀ. Whatever its shape, the weight is read as `width` rows as wide as x.
Value matmulTransposed(Value x, Value weight, int64_t width);

Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value sum(const std::vector<Value>& terms);

/// Adds the single row `bias` to every row of x.
Value addBias(Value x, Value bias);

/// activation(Σ terms + bias), where a term is x · weight or scale · x. Each function above makes
/// one with a single job, and `fuseLinear` merges them, so that terms add up in the output's own
/// memory and bias and activation take one pass over it.
struct FusedLinearOp : RowWiseOp {
  /// By their places among the node's inputs.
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

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  OpAttributes attributes() const override;
};

/// A Sum node taken apart, with value ids in place of input positions.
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
