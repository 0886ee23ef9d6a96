#pragma once

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Reductions.h"

namespace paddle::cuda {

inline Grid gridOf(const kernel::RowSums& k) { return {k.x.rows * kWarp}; }
__device__ inline void execute(const kernel::RowSums& k, Pass) {
  forEachByWarp(k.x.rows, [&](int64_t r, Lane lane) {
    const float sum = lane.sum(k.x.cols, [&](int64_t c) {
      return k.factor.data ? k.x.row(r)[c] * k.factor.row(r)[c] : k.x.row(r)[c];
    });
    if (lane.index == 0) k.y.write(r, 0, sum);
  });
}

/// Into how many interleaved parts the first pass divides the rows.
PADDLE_HOST_DEVICE inline int64_t partsOf(const kernel::ColumnSums& k) {
  constexpr int64_t kMaxThreads = 1 << 17;
  static_assert(kMaxThreads * sizeof(float) <= kPartialSumBytes);
  const int64_t parts = std::min(k.x.rows / 32, kMaxThreads / (k.x.cols + 1));
  return parts < 4 ? 1 : parts;
}

inline Grid gridOf(const kernel::ColumnSums& k) {
  return {partsOf(k) * k.x.cols, partsOf(k) > 1 ? 2 : 1};
}
__device__ inline void execute(const kernel::ColumnSums& k, Pass pass) {
  const Matrix parts{static_cast<float*>(pass.partialSums), partsOf(k), k.x.cols};
  if (pass.index == 0) {
    const OutputView sums = parts.rows == 1 ? k.y : OutputView{parts, false};
    return forEachElement(parts.rows, parts.cols, [&](int64_t part, int64_t c) {
      sums.write(part, c, partOfColumnSum(part, parts.rows, k.x.rows, [&](int64_t r) {
                   return k.x.row(r)[c];
                 }));
    });
  }
  forEachByWarp(parts.cols, [&](int64_t c, Lane lane) {
    const auto sum = static_cast<float>(
        lane.sum(parts.rows, [&](int64_t part) { return double{parts.row(part)[c]}; }));
    if (lane.index == 0) k.y.write(0, c, sum);
  });
}

/// How many warps take a part of the elements in the first pass.
PADDLE_HOST_DEVICE inline int64_t partsOf(const kernel::AddToTotal& k) {
  return std::min<int64_t>(divCeil(k.x.size(), 1024), 8192);
}

inline Grid gridOf(const kernel::AddToTotal& k) {
  return {partsOf(k) * kWarp, partsOf(k) > 1 ? 2 : 1};
}
__device__ inline void execute(const kernel::AddToTotal& k, Pass pass) {
  auto* sums = static_cast<double*>(pass.partialSums);
  const int64_t parts = partsOf(k);
  forEachByWarp(pass.index == 0 ? parts : 1, [&](int64_t part, Lane lane) {
    const int64_t first = k.x.size() * part / parts;
    const int64_t count = pass.index == 0 ? k.x.size() * (part + 1) / parts - first : parts;
    const double sum = lane.sum(count, [&](int64_t i) -> double {
      return pass.index == 0 ? k.x.row((first + i) / k.x.cols)[(first + i) % k.x.cols] : sums[i];
    });
    if (lane.index > 0) return;
    if (pass.index == 0 && parts > 1) {
      sums[part] = sum;
    } else {
      *k.total += sum;
    }
  });
}

// As on the CPU, a NaN is the maximum only in the first column.
inline Grid gridOf(const kernel::Argmax& k) { return {k.x.rows * kWarp}; }
__device__ inline void execute(const kernel::Argmax& k, Pass) {
  forEachByWarp(k.x.rows, [&](int64_t r, Lane lane) {
    const float* x = k.x.row(r);
    int32_t best = 0;
    for (int32_t c = lane.index; c < k.x.cols; c += kWarp) best = x[c] > x[best] ? c : best;
    for (int laneMask = kWarp / 2; laneMask > 0; laneMask /= 2) {
      const int32_t other = __shfl_xor_sync(~0U, best, laneMask);
      if (x[other] > x[best] || (x[other] == x[best] && other < best)) best = other;
    }
    if (lane.index == 0) k.ids[r] = best;
  });
}

}  // namespace paddle::cuda
