#pragma once

#include <algorithm>
#include <cstdint>

#include "paddle/base/Portable.h"

namespace paddle {

/// The indices from `begin` up to, but not including, `end`.
struct Range {
  int64_t begin = 0;
  int64_t end = 0;

  PADDLE_PORTABLE constexpr int64_t size() const { return end - begin; }
  PADDLE_PORTABLE constexpr bool contains(int64_t index) const {
    return begin <= index && index < end;
  }
};

/// One of `count` workers that divide a job between them.
struct Partition {
  int index = 0;
  int count = 1;

  /// This worker's part of `total` items, cut at multiples of `grain`.
  constexpr Range of(int64_t total, int64_t grain = 1) const {
    const int64_t grains = (total + grain - 1) / grain;
    return {std::min(total, grains * index / count * grain),
            std::min(total, grains * (index + 1) / count * grain)};
  }
};

}  // namespace paddle
