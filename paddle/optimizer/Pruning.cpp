#include "paddle/optimizer/Pruning.h"

#include <cmath>
#include <numeric>

namespace paddle {

std::vector<float> prune(Parameter& parameter) {
  if (parameter.config().update_hooks().empty()) return {};
  float ratio = 0;
  for (const ParameterUpdaterHookConfig& hook : parameter.config().update_hooks()) {
    if (hook.type() != "pruning") {
      fail("parameter '{}' has the update hook '{}', but the only one is 'pruning'",
           parameter.name(), hook.type());
    }
    if (!(hook.sparsity_ratio() >= 0 && hook.sparsity_ratio() <= 1)) {
      fail("parameter '{}' has sparsity_ratio {}; it must be from 0 to 1", parameter.name(),
           hook.sparsity_ratio());
    }
    ratio = std::max(ratio, static_cast<float>(hook.sparsity_ratio()));
  }

  // In float32, as v1 has it: a ratio of 0.6 keeps 7 of 20.
  const int64_t size = parameter.size();
  const int64_t kept = std::min(size, static_cast<int64_t>(static_cast<float>(size) * (1 - ratio)));
  std::vector<float> values = parameter.values();
  std::vector<int64_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::nth_element(order.begin(), order.begin() + kept, order.end(),
                   [&](int64_t a, int64_t b) { return std::abs(values[a]) > std::abs(values[b]); });

  std::vector<float> mask(size, 1);
  for (const int64_t dropped : std::span(order).subspan(kept)) mask[dropped] = values[dropped] = 0;
  parameter.setValues(values);
  return mask;
}

}  // namespace paddle
