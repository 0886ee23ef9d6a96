#include "paddle/math/cuda/Grid.cuh"
#include "paddle/math/kernels/Products.h"

namespace paddle::cuda {

template <>
void run(const kernel::SparseMatMul& k, Queue& queue) {
  forEachCell(k.c.rows, k.c.cols, queue, [=] __device__(int64_t r, int64_t c) {
    float sum = 0;
    for (int64_t entry = k.a.start(r); entry < k.a.start(r + 1); ++entry) {
      const int32_t column = k.a.columns[entry];
      if (column >= 0) sum += k.a.value(entry) * k.b.row(column)[c];
    }
    k.c.write(r, c, sum);
  });
}

}  // namespace paddle::cuda
