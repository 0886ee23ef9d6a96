#pragma once

#include <cstdint>

namespace paddle {

struct ImageShape {
  int64_t channels = 1;
  int64_t height = 1;
  int64_t width = 1;

  int64_t cells() const { return height * width; }
  int64_t size() const { return channels * cells(); }
};

}  // namespace paddle
