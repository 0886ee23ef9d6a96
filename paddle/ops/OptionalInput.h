#pragma once

#include <optional>
#include <vector>

#include "paddle/graph/OpContext.h"

// Helpers for an op whose last input may be absent, such as a bias.

namespace paddle {

inline std::vector<Value> withOptional(std::vector<Value> inputs, std::optional<Value> last) {
  if (last) inputs.push_back(*last);
  return inputs;
}

inline const float* optionalInput(const OpContext& context, int i, int64_t offset = 0) {
  return i < context.inputCount() ? context.input(i).values + offset : nullptr;
}

inline bool needsOptionalGradient(const OpContext& context, int i) {
  return i < context.inputCount() && context.needsGradient(i);
}

}  // namespace paddle
