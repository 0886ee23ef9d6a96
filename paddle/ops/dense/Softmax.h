#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/ops/dense/Vjp.h"

namespace paddle {

/// The softmax of each row.
Value softmax(Value x);

/// The softmax over the steps of each innermost sequence. x has width 1.
Value sequenceSoftmax(Value x);

struct SoftmaxOp : Op, HasVjp {
  explicit SoftmaxOp(bool sequences) : overSequences(sequences) {}
  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  void vjp(VjpContext& context) const override;
  bool hasInexactGradient(OpContext& context) const override;
  Hoisting hoisting() const override { return overSequences ? Hoisting::kFixed : Hoisting::kFree; }
  OpAttributes attributes() const override {
    return {overSequences ? "sequence_softmax" : "softmax"};
  }

  bool overSequences;
};

}  // namespace paddle
