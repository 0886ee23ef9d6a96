#include "paddle/graph/PendingProducts.h"

#include "paddle/math/kernels/Elementwise.h"
#include "paddle/math/kernels/Products.h"

namespace paddle {

void PendingProducts::add(int parameter, const ConstMatrix& x, const ConstMatrix& dy,
                          Device& device) {
  Stack& stack = stacks_.try_emplace(parameter, device).first->second;
  const auto append = [&](const ConstMatrix& rows, DeviceArray<float>& array) {
    const int64_t used = stack.rows * rows.cols;
    float* end = array.reserve(used + rows.size(), used) + used;
    device.run(kernel::Map{.x = rows, .y = storeIn({end, rows.rows, rows.cols})});
  };
  append(x, stack.x);
  append(dy, stack.dy);
  stack.rows += x.rows;
}

void PendingProducts::settle(Gradients& gradients) {
  for (auto& [parameter, stack] : stacks_) {
    const int64_t rows = std::exchange(stack.rows, 0);
    if (rows == 0) continue;
    const Sink dw = gradients[parameter].nextDense();
    stack.device.run(kernel::MatMul{.a = {stack.x.data(), rows, dw.rows},
                                    .transposeA = true,
                                    .b = {stack.dy.data(), rows, dw.cols},
                                    .c = dw});
  }
}

}  // namespace paddle
