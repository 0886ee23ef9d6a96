#pragma once

#include <map>

#include "paddle/parameter/Gradient.h"

namespace paddle {

/// Weight gradients xᵀ · dy of the steps of loops. Their rows are stacked, so that each weight gets
/// one tall product in place of a flat one for every step.
class PendingProducts {
 public:
  void add(int parameter, const ConstMatrix& x, const ConstMatrix& dy, Device& device);
  /// Adds the products to the gradients, and starts again.
  void settle(Gradients& gradients);

 private:
  struct Stack {
    explicit Stack(Device& own) : device(own), x(own), dy(own) {}

    Device& device;
    DeviceArray<float> x;
    DeviceArray<float> dy;
    int64_t rows = 0;
  };

  std::map<int, Stack> stacks_;
};

}  // namespace paddle
