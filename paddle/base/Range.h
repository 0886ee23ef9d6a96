#pragma once

#include <algorithm>
#include <cstdint>

#include "paddle/base/HostDevice.h"

namespace paddle {

/// The indices from `begin` up to, but not including, `end`.
struct Range {
  int64_t begin = 0;
  int64_t end = 0;

  PADDLE_HOST_DEVICE constexpr int64_t size() const { return end - begin; }
  PADDLE_HOST_DEVICE constexpr bool contains(int64_t index) const {
    return begin <= index && index < end;
  }
};

/// Part `index` of a job that is divided among `count` workers.
struct Partition {
  int index = 0;
  int count = 1;

  /// This part of `total` items, cut at multiples of `grain`.
  constexpr Range of(int64_t total, int64_t grain = 1) const {
    const int64_t grains = (total + grain - 1) / grain;
    return {std::min(total, grains * index / count * grain),
            std::min(total, grains * (index + 1) / count * grain)};
  }
};

}  // namespace paddle
