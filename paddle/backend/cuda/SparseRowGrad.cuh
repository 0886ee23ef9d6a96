#pragma once

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/SparseRowGrad.h"

namespace paddle::cuda {

inline Grid gridOf(const kernel::BuildSparseGrad& k) {
  return {k.x.rowOffsets ? k.x.rows * kWarp : k.x.rows};
}
__device__ inline void execute(const kernel::BuildSparseGrad& k, Pass) {
  const int64_t threadsEach = k.x.rowOffsets ? kWarp : 1;
  forEachElement(k.x.rows, threadsEach, [&](int64_t r, int64_t thread) {
    for (int64_t entry = k.x.rowOffset(r) + thread; entry < k.x.rowOffset(r + 1);
         entry += threadsEach) {
      k.rows[entry] = k.x.columnIndices[entry];
      k.sources[entry] = static_cast<int32_t>(k.firstSource + r);
      k.scales[entry] = k.x.value(entry);
    }
  });
}

}  // namespace paddle::cuda
