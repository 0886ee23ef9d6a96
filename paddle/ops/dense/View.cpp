#include "paddle/ops/dense/View.h"

#include "paddle/kernels/Elementwise.h"

namespace paddle {

void ViewOp::backward(OpContext& context) const {
  const OutputView dx = context.inputGradient(0);
  context.run(kernel::Unary{.x = {context.outputGradient().data, dx.rows, dx.cols}, .y = dx});
}

}  // namespace paddle
