#include "paddle/graph/PendingProducts.h"

#include "paddle/kernels/Gemm.h"
#include "paddle/kernels/Products.h"

namespace paddle {

void multiplyParts(std::span<const GradientFactors> parts, OutputView gradient, Device& device) {
  for (const auto& [x, dy] : parts) {
    const OutputView own{{gradient.data, x.cols, dy.cols}, gradient.adds};
    device.run(kernel::Gemm{.a = x, .transposeA = true, .b = dy, .c = own});
    gradient.data += own.size();
  }
}

void multiplyParts(std::span<const GradientFactors> parts, Gradient& gradient, Device& device) {
  if (parts.size() > 1 || !gradient.keep(parts[0]))
    multiplyParts(parts, gradient.denseOutput(), device);
}

void PendingProducts::add(const Node& node, int input, int parameter,
                          std::span<const GradientFactors> parts, Device& device) {
  auto stack = std::ranges::find_if(
      stacks_, [&](const Stack& own) { return own.node == &node && own.input == input; });
  if (stack == stacks_.end()) stack = stacks_.insert(stack, {&node, input, parameter, &device});
  while (stack->parts.size() < parts.size()) stack->parts.emplace_back(device);
  for (size_t i = 0; i < parts.size(); ++i) stack->parts[i].add(parts[i]);
}

void PendingProducts::settle(Gradients& gradients, Profile* profile) {
  for (Stack& stack : stacks_) {
    sums_.clear();
    for (const FactorStack& part : stack.parts) sums_.push_back(part.sum());
    if (sums_[0].x.rows == 0) continue;
    const Profile::Span span(profile, Profile::Phase::kBackward, &stack.node->location);
    multiplyParts(sums_, gradients[stack.parameter], *stack.device);
    std::ranges::for_each(stack.parts, &FactorStack::clear);
  }
}

}  // namespace paddle
