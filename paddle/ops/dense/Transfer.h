#pragma once

#include "paddle/graph/Op.h"

namespace paddle {

/// Copies dense rows or ids between the host and the GPU, to the device that this node runs on. The
/// gradient is copied the other way.
struct TransferOp : Op {
  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
};

}  // namespace paddle
