#include "paddle/graph/PendingProducts.h"

#include "paddle/math/kernels/Elementwise.h"
#include "paddle/math/kernels/Products.h"

namespace paddle {

void multiplyParts(std::span<const GradientPart> parts, Sink gradient, Device& device) {
  for (const auto& [x, dy] : parts) {
    const Sink own{{gradient.data, x.cols, dy.cols}, gradient.adds};
    device.run(kernel::MatMul{.a = x, .transposeA = true, .b = dy, .c = own});
    gradient.data += own.size();
  }
}

void PendingProducts::add(const Node& node, int input, int parameter,
                          std::span<const GradientPart> parts, Device& device) {
  auto stack = std::ranges::find_if(
      stacks_, [&](const Stack& own) { return own.node == &node && own.input == input; });
  if (stack == stacks_.end()) stack = stacks_.insert(stack, {&node, input, parameter, &device});
  stack->parts.resize(parts.size());
  while (stack->arrays.size() < 2 * parts.size()) stack->arrays.emplace_back(device);

  const auto append = [&](const ConstMatrix& rows, ConstMatrix& all, DeviceArray<float>& array) {
    const int64_t used = all.size();
    float* start = array.reserve(used + rows.size(), used);
    device.run(kernel::Map{.x = rows, .y = storeIn({start + used, rows.rows, rows.cols})});
    all = {start, all.rows + rows.rows, rows.cols};
  };
  for (size_t i = 0; i < parts.size(); ++i) {
    append(parts[i].x, stack->parts[i].x, stack->arrays[2 * i]);
    append(parts[i].dy, stack->parts[i].dy, stack->arrays[2 * i + 1]);
  }
}

void PendingProducts::settle(Gradients& gradients, Profile* profile) {
  for (Stack& stack : stacks_) {
    if (stack.parts.empty()) continue;
    const Profile::Span span(profile, Profile::Phase::kBackward, &stack.node->origin);
    multiplyParts(stack.parts, gradients[stack.parameter].nextDense(), *stack.device);
    stack.parts.clear();
  }
}

}  // namespace paddle
