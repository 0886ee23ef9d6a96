#pragma once

#include "paddle/graph/OpContext.h"

// Base classes of the ops whose output shares the memory of input 0.

namespace paddle {

/// The identity in the forward pass. Subclasses define the backward pass.
struct PassThroughOp : Op {
  void forward(OpContext& context) const override { context.aliasInput(); }
  bool aliasesInput() const override { return true; }
  OpAttributes attributes() const override { return {"identity"}; }
};

/// A view of input 0, perhaps in another shape. The gradient passes through unchanged.
struct ViewOp : Op {
  void backward(OpContext& context) const override;
  bool isDifferentiable(int input) const override { return input == 0; }
  bool aliasesInput() const override { return true; }
};

}  // namespace paddle
