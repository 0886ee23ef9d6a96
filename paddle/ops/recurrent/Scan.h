#pragma once

#include "paddle/ops/recurrent/Loop.h"

namespace paddle {

/// The loop of a recurrent_group, like JAX's scan. It runs the step over the sequences of its
/// stepped inputs, of which input 0 is one. Each output holds the values of all steps, one sequence
/// level up and in the order of the input.
struct ScanOp : LoopOp {
  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  bool isDifferentiable(int input) const override { return step.reads(step.inputs[input].value); }
  bool hasInexactGradient(OpContext& context) const override;
  std::shared_ptr<LoopOp> clone() const override { return std::make_shared<ScanOp>(*this); }
  OpAttributes attributes() const override { return {"recurrent_group", {{"reverse", reverse}}}; }

  bool reverse = false;
};

}  // namespace paddle
