#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// −ln p[label], for each row.
Value crossEntropy(Value p, Value labels);

/// If p is a softmax, its logits may be given as a third input, and get the gradient in p's stead.
struct CrossEntropyOp : RowWiseOp {
  enum Input { kP, kLabels, kLogits };

  explicit CrossEntropyOp(bool hasLogits) : target(hasLogits ? kLogits : kP) {}
  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  bool passesGradientTo(int input) const override { return input == target; }

  Input target;
};

}  // namespace paddle
