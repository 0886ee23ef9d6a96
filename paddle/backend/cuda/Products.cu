#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Products.h"

namespace paddle::cuda {

template <>
void run(const kernel::SparseMatMul& k, Queue& queue) {
  forEachCell(k.c.rows, k.c.cols, queue, [=] __device__(int64_t r, int64_t c) {
    const float sum = sumOf({k.a.start(r), k.a.start(r + 1)}, [&](int64_t entry) {
      const int32_t column = k.a.columns[entry];
      return column >= 0 ? k.a.value(entry) * k.b.row(column)[c] : 0;
    });
    k.c.write(r, c, sum);
  });
}

}  // namespace paddle::cuda
