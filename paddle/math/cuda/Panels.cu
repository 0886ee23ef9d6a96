#include "paddle/math/cuda/Grid.cuh"
#include "paddle/math/kernels/Panels.h"

namespace paddle::cuda {

// Not tuned: on a GPU, ops give their products to cuBLAS.
template <>
void run(const kernel::PanelMatMul& k, Queue& queue) {
  forEachCell(k.c.rows, k.c.cols, queue, [=] __device__(int64_t r, int64_t c) {
    const int64_t first = c / kernel::kPanelWidth * k.a.cols;
    float sum = 0;
    for (int64_t i = 0; i < k.a.cols; ++i)
      sum += k.a.row(r)[i] * k.panels.row(first + i)[c % kernel::kPanelWidth];
    k.c.write(r, c, sum);
  });
}

}  // namespace paddle::cuda
