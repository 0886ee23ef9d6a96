#pragma once

#include "paddle/graph/OpContext.h"

namespace paddle {

/// An op whose value is its first input, in the same memory.
struct PassThroughOp : Op {
  void forward(OpContext& context) const override { context.aliasInput(); }
  bool aliasesInput() const override { return true; }
  OpAttributes attributes() const override { return {"same"}; }
};

}  // namespace paddle
