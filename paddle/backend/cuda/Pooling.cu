#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Pooling.h"

namespace paddle::cuda {

template <>
void run(const kernel::Pool& k, StreamContext& context) {
  launchForEachElement(k.y.rows, k.y.cols, context,
                       [=] __device__(int64_t r, int64_t c) { k.computeOne(r, c); });
}

template <>
void run(const kernel::PoolGradient& k, StreamContext& context) {
  launchForEachElement(k.dx.rows, k.dx.cols, context,
                       [=] __device__(int64_t r, int64_t c) { k.computeOne(r, c); });
}

}  // namespace paddle::cuda
