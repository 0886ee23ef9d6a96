#pragma once

#include <cstdint>

namespace paddle {

/// y[c] = x[c] · base[c]^−power, where base[c] = 1 + scale · Σ x[j]² over a window of `size`
/// channels. An even window reaches further up than down.
struct LrnSettings {
  int64_t size = 1;
  float scale = 0;
  float power = 0;
};

}  // namespace paddle
