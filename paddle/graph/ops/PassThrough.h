#pragma once

#include "paddle/graph/OpContext.h"

namespace paddle {

/// An op whose value is its first input, in the same memory.
struct PassThroughOp : Op {
  void forward(OpContext& context) const override { context.aliasInput(); }
  bool aliasesInput() const override { return true; }
  OpForm exportForm() const override { return {"same"}; }
};

}  // namespace paddle
