#pragma once

#include "paddle/graph/Op.h"

namespace paddle {

/// Copies dense rows or ids from the other one of the host and the GPU to the node's own, and
/// sends the gradient back.
struct TransferOp : Op {
  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
};

}  // namespace paddle
