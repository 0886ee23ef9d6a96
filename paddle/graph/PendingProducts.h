#pragma once

#include "paddle/graph/Profile.h"
#include "paddle/parameter/Gradient.h"

namespace paddle {

/// xᵀ · dy: the gradient of as many of a weight's numbers, from where the last part ended.
struct GradientPart {
  ConstMatrix x;
  ConstMatrix dy;
};

/// Writes the parts one after the other. Together they must cover the gradient.
void multiplyParts(std::span<const GradientPart> parts, Sink gradient, Device& device);

/// Weight gradients of the steps of loops. Their rows are stacked, so that each weight gets one
/// tall product in place of a flat one for every step.
class PendingProducts {
 public:
  void add(const Node& node, int input, int parameter, std::span<const GradientPart> parts,
           Device& device);
  /// Adds the products to the gradients, and starts again.
  void settle(Gradients& gradients, Profile* profile);

 private:
  struct Stack {
    const Node* node;
    int input;
    int parameter;
    Device* device;
    std::vector<DeviceArray<float>> arrays;  // Each part's x and dy.
    std::vector<GradientPart> parts;
  };

  std::vector<Stack> stacks_;  // In the order of first use, so that sums are repeatable.
};

}  // namespace paddle
