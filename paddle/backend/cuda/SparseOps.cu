#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/SparseOps.h"

namespace paddle::cuda {

template <>
void run(const kernel::CsrMatmul& k, StreamContext& context) {
  forEachElement(k.c.rows, k.c.cols, context, [=] __device__(int64_t r, int64_t c) {
    const float sum = sumOf({k.a.rowOffset(r), k.a.rowOffset(r + 1)}, [&](int64_t entry) {
      const int32_t column = k.a.columnIndices[entry];
      return column >= 0 ? k.a.value(entry) * k.b.row(column)[c] : 0;
    });
    k.c.write(r, c, sum);
  });
}

}  // namespace paddle::cuda
