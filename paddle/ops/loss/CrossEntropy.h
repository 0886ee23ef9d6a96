#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// The cross entropy of each row of probabilities with its label: −ln p[label].
Value crossEntropy(Value p, Value labels);

/// If p is a softmax, `fuseSoftmaxCrossEntropy` adds its logits as a third input. The gradient then
/// goes to them instead of to p.
struct CrossEntropyOp : RowWiseOp {
  enum Input { kP, kLabels, kLogits };

  explicit CrossEntropyOp(bool hasLogits) : target(hasLogits ? kLogits : kP) {}
  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  bool isDifferentiable(int input) const override { return input == target; }

  Input target;
};

}  // namespace paddle
