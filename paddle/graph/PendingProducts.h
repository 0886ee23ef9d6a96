#pragma once

#include "paddle/graph/Profile.h"
#include "paddle/parameter/Gradient.h"

namespace paddle {

/// Writes the products one after the other. Together they must cover the gradient.
void multiplyParts(std::span<const GradientFactors> parts, OutputView gradient, Device& device);
/// The same for a parameter, which may keep them for later.
void multiplyParts(std::span<const GradientFactors> parts, Gradient& gradient, Device& device);

/// Weight gradients of the steps of loops. Their rows are stacked, so that each weight gets one
/// tall product in place of a flat one for every step.
class PendingProducts {
 public:
  void add(const Node& node, int input, int parameter, std::span<const GradientFactors> parts,
           Device& device);
  /// Adds the products to the gradients, and starts again.
  void settle(Gradients& gradients, Profile* profile);

 private:
  struct Stack {
    const Node* node;
    int input;
    int parameter;
    Device* device;
    std::vector<FactorStack> parts;
  };

  std::vector<Stack> stacks_;  // In the order of first use, so that sums are repeatable.
  std::vector<GradientFactors> sums_;
};

}  // namespace paddle
