#pragma once

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/SegmentReduce.h"

namespace paddle::cuda {

// A thread for each column, so that the loads of a warp coalesce.
inline Grid gridOf(const kernel::SegmentMax& k) { return {k.y.size()}; }
__device__ inline void execute(const kernel::SegmentMax& k, Pass) {
  forEachElement(k.y.rows, k.y.cols, [&](int64_t r, int64_t c) {
    const int32_t end = k.offsets[r + 1];
    int32_t best = k.offsets[r] < end ? k.offsets[r] : -1;
    float highest = best < 0 ? 0 : k.x.row(best)[c];
    for (int32_t row = k.offsets[r] + 1; row < end; ++row) {
      const float x = k.x.row(row)[c];
      best = x > highest ? row : best;
      highest = x > highest ? x : highest;
    }
    k.y.row(r)[c] = highest;
    k.argmax.row(r)[c] = best;
  });
}

}  // namespace paddle::cuda
