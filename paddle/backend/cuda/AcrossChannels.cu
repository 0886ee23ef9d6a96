#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/AcrossChannels.h"

namespace paddle::cuda {

template <>
void run(const kernel::Lrn& k, Queue& queue) {
  forEachCell(k.y.rows, k.y.cols, queue,
              [=] __device__(int64_t r, int64_t c) { k.computeOne(r, c); });
}

template <>
void run(const kernel::LrnGradient& k, Queue& queue) {
  forEachCell(k.dx.rows, k.dx.cols, queue,
              [=] __device__(int64_t r, int64_t c) { k.computeOne(r, c); });
}

}  // namespace paddle::cuda
