#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Resampling.h"

namespace paddle::cuda {

template <>
void run(const kernel::Resample& k, Queue& queue) {
  forEachCell(k.y.rows, k.y.cols, queue,
              [=] __device__(int64_t r, int64_t c) { k.computeOne(r, c); });
}

}  // namespace paddle::cuda
