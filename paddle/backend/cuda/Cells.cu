#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Cells.h"

namespace paddle::cuda {

#include "paddle/kernels/formulas/Cells-inl.h"

namespace {

struct OneUnit {
  int64_t index;

  __device__ float load(const float* array) const { return array[index]; }
  __device__ void store(float* array, float x) const { array[index] = x; }
};

template <class K>
void computeAll(const K& k, Queue& queue) {
  forEachCell(k.step.rows, k.step.size, queue,
              [=] __device__(int64_t row, int64_t unit) { compute(k, row, OneUnit{unit}); });
}

}  // namespace

template <>
void run(const kernel::LstmCell& k, Queue& queue) {
  computeAll(k, queue);
}
template <>
void run(const kernel::LstmCellGradient& k, Queue& queue) {
  computeAll(k, queue);
}
template <>
void run(const kernel::GruGates& k, Queue& queue) {
  computeAll(k, queue);
}
template <>
void run(const kernel::GruOutput& k, Queue& queue) {
  computeAll(k, queue);
}
template <>
void run(const kernel::GruOutputGradient& k, Queue& queue) {
  computeAll(k, queue);
}
template <>
void run(const kernel::GruGatesGradient& k, Queue& queue) {
  computeAll(k, queue);
}
template <>
void run(const kernel::GridCell& k, Queue& queue) {
  computeAll(k, queue);
}
template <>
void run(const kernel::GridCellGradient& k, Queue& queue) {
  computeAll(k, queue);
}

}  // namespace paddle::cuda
