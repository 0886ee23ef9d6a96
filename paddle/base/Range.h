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

constexpr int64_t divCeil(int64_t a, int64_t b) { return (a + b - 1) / b; }

/// Calls `body(Range)` for consecutive blocks of at most `blockSize` items.
template <class Body>
void forEachBlock(Range items, int64_t blockSize, const Body& body) {
  for (int64_t first = items.begin; first < items.end; first += blockSize)
    body(Range{first, std::min(first + blockSize, items.end)});
}

/// Part `index` of a job that is divided among `count` workers.
struct Partition {
  int index = 0;
  int count = 1;

  /// This part of `total` items, cut at multiples of `grain`.
  constexpr Range of(int64_t total, int64_t grain = 1) const {
    const int64_t grains = divCeil(total, grain);
    return {std::min(total, grains * index / count * grain),
            std::min(total, grains * (index + 1) / count * grain)};
  }
  constexpr Range of(Range items) const {
    const Range part = of(items.size());
    return {items.begin + part.begin, items.begin + part.end};
  }
};

}  // namespace paddle
