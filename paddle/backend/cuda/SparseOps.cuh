#pragma once

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/SparseOps.h"

namespace paddle::cuda {

inline Grid gridOf(const kernel::CsrMatmul& k) { return {k.c.size()}; }
__device__ inline void execute(const kernel::CsrMatmul& k, Pass) {
  forEachElement(k.c.rows, k.c.cols, [&](int64_t r, int64_t c) {
    const float sum = sumOf({k.a.rowOffset(r), k.a.rowOffset(r + 1)}, [&](int64_t entry) {
      const int32_t column = k.a.columnIndices[entry];
      return column >= 0 ? k.a.value(entry) * k.b.row(column)[c] : 0;
    });
    k.c.write(r, c, sum);
  });
}

}  // namespace paddle::cuda
