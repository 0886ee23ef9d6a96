#pragma once

#include <vector>

#include "paddle/kernels/LongSums.h"
#include "paddle/tensor/Views.h"

namespace paddle::cpu {

/// Calls `body(Range)` for consecutive blocks of `count` items, of which each has up to `most`.
template <class Body>
void forEachBlock(int64_t count, int64_t most, const Body& body) {
  for (int64_t first = 0; first < count; first += most)
    body(Range{first, std::min(first + most, count)});
}

/// So many rows are few enough for a sum in float32.
inline constexpr int64_t kRowsPerBlock = 512;

/// A sum of `count` matrices, kept in double. `sumBlock(terms, part)` stores that of a few of them.
template <class SumBlock>
void sumByBlocks(int64_t count, const OutputView& y, const SumBlock& sumBlock) {
  std::vector<float> part(y.size());
  std::vector<double> totals(y.size());
  forEachBlock(count, kRowsPerBlock, [&](Range terms) {
    sumBlock(terms, Matrix{part.data(), y.rows, y.cols});
    for (size_t i = 0; i < part.size(); ++i) totals[i] += part[i];
  });
  for (int64_t i = 0; i < y.size(); ++i)
    y.write(i / y.cols, i % y.cols, static_cast<float>(totals[i]));
}

}  // namespace paddle::cpu
