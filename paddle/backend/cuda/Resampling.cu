#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Resampling.h"

namespace paddle::cuda {

template <>
void run(const kernel::Resample& k, StreamContext& context) {
  launchForEachElement(k.y.rows, k.y.cols, context,
                       [=] __device__(int64_t r, int64_t c) { k.computeOne(r, c); });
}

}  // namespace paddle::cuda
