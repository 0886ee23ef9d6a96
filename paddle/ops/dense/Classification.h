#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

Value softmax(Value x);

/// The softmax of a single column, down each innermost sequence.
Value sequenceSoftmax(Value x);

/// −ln p[label], for each row.
Value crossEntropy(Value p, Value labels);

/// For each row, 0 if its label is among the `topK` largest scores, else 1. It has no gradient.
Value missesTopK(Value scores, Value labels, int topK);

/// 1 where x is above the threshold, or with `orEqual` at it, else 0. It has no gradient.
Value exceeds(Value x, float threshold, bool orEqual = false);

/// Ids as a dense column. A dense value stays as it is.
Value asNumbers(Value x);

struct SoftmaxOp : Op {
  explicit SoftmaxOp(bool sequences) : overSequences(sequences) {}
  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  bool hasInexactGradient(OpContext& context) const override;
  Hoisting hoisting() const override { return overSequences ? Hoisting::kFixed : Hoisting::kFree; }
  OpAttributes attributes() const override {
    return {overSequences ? "sequence_softmax" : "softmax"};
  }

  bool overSequences;
};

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
