#pragma once

#include <vector>

#include "paddle/kernels/LongSums.h"
#include "paddle/tensor/Views.h"

namespace paddle::cpu {

/// Calls `body(Range)` for consecutive blocks of at most `blockSize` out of `count` items.
template <class Body>
void forEachBlock(int64_t count, int64_t blockSize, const Body& body) {
  for (int64_t first = 0; first < count; first += blockSize)
    body(Range{first, std::min(first + blockSize, count)});
}

/// A number of rows that a float32 sum handles accurately.
inline constexpr int64_t kRowsPerBlock = 512;

/// Sums `count` matrices in double. `sumBlock(range, part)` stores the float32 sum of a block of
/// them in `part`.
template <class SumBlock>
void sumByBlocks(int64_t count, const OutputView& y, const SumBlock& sumBlock) {
  std::vector<float> part(y.size());
  std::vector<double> totals(y.size());
  forEachBlock(count, kRowsPerBlock, [&](Range block) {
    sumBlock(block, Matrix{part.data(), y.rows, y.cols});
    for (size_t i = 0; i < part.size(); ++i) totals[i] += part[i];
  });
  for (int64_t i = 0; i < y.size(); ++i)
    y.write(i / y.cols, i % y.cols, static_cast<float>(totals[i]));
}

}  // namespace paddle::cpu
