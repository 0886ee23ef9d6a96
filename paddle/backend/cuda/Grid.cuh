#pragma once

// The two launch patterns, a thread for each element and a warp for each item, and the shared
// formulas for plain floats.

#include <algorithm>

#include "paddle/backend/cuda/Kernels.h"
#include "paddle/kernels/Function.h"
#include "paddle/kernels/LongSums.h"
#include "paddle/tensor/Views.h"

#define PADDLE_FORMULA __device__ inline

namespace paddle::cuda {

inline constexpr int kBlock = 256;
inline constexpr int kWarp = 32;

inline unsigned blocksFor(int64_t threads) {
  constexpr int64_t kMaxBlocks = 8192;  // Beyond that, each thread loops.
  return static_cast<unsigned>(std::min((threads + kBlock - 1) / kBlock, kMaxBlocks));
}

__device__ inline int64_t globalThreadIndex() {
  return int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ inline int64_t threadCount() { return int64_t{gridDim.x} * blockDim.x; }

template <class Body>
__global__ void elementsKernel(int64_t rows, int64_t cols, Body body) {
  for (int64_t i = globalThreadIndex(); i < rows * cols; i += threadCount())
    body(i / cols, i % cols);
}

/// Calls `body(row, column)` for each element, in a grid-stride loop.
template <class Body>
void forEachElement(int64_t rows, int64_t cols, StreamContext& context, const Body& body) {
  if (rows * cols == 0) return;
  elementsKernel<<<blocksFor(rows * cols), kBlock, 0, context.stream()>>>(rows, cols, body);
  PADDLE_CUDA(cudaGetLastError());
}

/// One thread of a warp. All 32 must make the same calls of `sum` and `max`, whose order of
/// operations is fixed.
struct Lane {
  int index;

  /// Calls `body(i)` for this lane's part of 0 to `count`.
  template <class Body>
  __device__ void forEach(int64_t count, const Body& body) const {
    for (int64_t i = index; i < count; i += kWarp) body(i);
  }

  /// Σ `term(i)`, in every lane.
  template <class Term>
  __device__ auto sum(int64_t count, const Term& term) const {
    auto total = stridedSumOf(index, kWarp, count, term);
    for (int laneMask = kWarp / 2; laneMask > 0; laneMask /= 2)
      total += __shfl_xor_sync(~0U, total, laneMask);
    return total;
  }

  __device__ float max(int64_t count, const float* x) const {
    float peak = -INFINITY;
    forEach(count, [&](int64_t i) { peak = fmaxf(peak, x[i]); });
    for (int laneMask = kWarp / 2; laneMask > 0; laneMask /= 2)
      peak = fmaxf(peak, __shfl_xor_sync(~0U, peak, laneMask));
    return peak;
  }
};

template <class Body>
__global__ void warpPerItemKernel(int64_t items, Body body) {
  const Lane lane{static_cast<int>(threadIdx.x % kWarp)};
  for (int64_t i = globalThreadIndex() / kWarp; i < items; i += threadCount() / kWarp)
    body(i, lane);
}

/// Calls `body(item, Lane)` for each item, a warp for each.
template <class Body>
void forEachByWarp(int64_t items, StreamContext& context, const Body& body) {
  if (items == 0) return;
  warpPerItemKernel<<<blocksFor(items * kWarp), kBlock, 0, context.stream()>>>(items, body);
  PADDLE_CUDA(cudaGetLastError());
}

__device__ inline float select(bool condition, float yes, float no) { return condition ? yes : no; }
__device__ inline float abs(float x) { return fabsf(x); }
__device__ inline float sqrt(float x) { return sqrtf(x); }
__device__ inline float exp(float x) { return expf(x); }
__device__ inline float expm1(float x) { return expm1f(x); }
__device__ inline float log(float x) { return logf(x); }
__device__ inline float log1p(float x) { return log1pf(x); }
__device__ inline float tanh(float x) { return tanhf(x); }

#include "paddle/kernels/formulas/Functions-inl.h"

}  // namespace paddle::cuda
