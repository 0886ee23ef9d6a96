#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/PackedGemm.h"

namespace paddle::cuda {

// Not tuned: on a GPU, ops give their products to cuBLAS.

template <>
void run(const kernel::PackPanels& k, Queue& queue) {
  const int64_t depth = k.transposeB ? k.b.cols : k.b.rows;
  const int64_t width = k.transposeB ? k.b.rows : k.b.cols;
  forEachCell(k.panels.rows, k.panels.cols, queue, [=] __device__(int64_t r, int64_t c) {
    const int64_t i = r % depth;
    const int64_t j = r / depth * kernel::kPanelWidth + c;
    k.panels.row(r)[c] = j >= width ? 0 : k.transposeB ? k.b.row(j)[i] : k.b.row(i)[j];
  });
}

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
