#pragma once

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/RnnCells.h"

namespace paddle::cuda {

#include "paddle/kernels/formulas/RnnCells-inl.h"

struct OneUnit {
  int64_t index;

  __device__ float load(const float* array) const { return array[index]; }
  __device__ void store(float* array, float x) const { array[index] = x; }
};

template <class K>
concept RnnCell = std::is_same_v<decltype(K::step), kernel::CellStep>;

template <RnnCell K>
Grid gridOf(const K& k) {
  return {k.step.rows * k.step.size};
}
template <RnnCell K>
__device__ void execute(const K& k, Pass) {
  forEachElement(k.step.rows, k.step.size,
                 [&](int64_t row, int64_t unit) { compute(k, row, OneUnit{unit}); });
}

}  // namespace paddle::cuda
