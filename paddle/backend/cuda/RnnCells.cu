#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/RnnCells.h"

namespace paddle::cuda {

#include "paddle/kernels/formulas/RnnCells-inl.h"

namespace {

struct OneUnit {
  int64_t index;

  __device__ float load(const float* array) const { return array[index]; }
  __device__ void store(float* array, float x) const { array[index] = x; }
};

template <class K>
void computeAll(const K& k, StreamContext& context) {
  forEachElement(k.step.rows, k.step.size, context,
                 [=] __device__(int64_t row, int64_t unit) { compute(k, row, OneUnit{unit}); });
}

}  // namespace

template <>
void run(const kernel::LstmCell& k, StreamContext& context) {
  computeAll(k, context);
}
template <>
void run(const kernel::LstmCellGradient& k, StreamContext& context) {
  computeAll(k, context);
}
template <>
void run(const kernel::GruGates& k, StreamContext& context) {
  computeAll(k, context);
}
template <>
void run(const kernel::GruOutput& k, StreamContext& context) {
  computeAll(k, context);
}
template <>
void run(const kernel::GruOutputGradient& k, StreamContext& context) {
  computeAll(k, context);
}
template <>
void run(const kernel::GruGatesGradient& k, StreamContext& context) {
  computeAll(k, context);
}
template <>
void run(const kernel::GridLstmCell& k, StreamContext& context) {
  computeAll(k, context);
}
template <>
void run(const kernel::GridLstmCellGradient& k, StreamContext& context) {
  computeAll(k, context);
}

}  // namespace paddle::cuda
