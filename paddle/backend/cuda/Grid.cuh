#pragma once

// What all kernels share: grid-stride loops with a thread for each element or a warp for each item,
// launches, and the formulas for plain floats.

#include <cuda_runtime.h>

#include <algorithm>

#include "paddle/backend/cuda/Kernels.h"
#include "paddle/kernels/Function.h"
#include "paddle/kernels/KernelTraits.h"
#include "paddle/kernels/LongSums.h"

#define PADDLE_FORMULA __device__ inline

namespace paddle::cuda {

inline constexpr int kBlock = 256;
inline constexpr int kWarp = 32;

// ---- On the device

__device__ inline int64_t globalThreadIndex() {
  return int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ inline int64_t threadCount() { return int64_t{gridDim.x} * blockDim.x; }

/// Calls `body(row, column)` for this thread's elements.
template <class Body>
__device__ void forEachElement(int64_t rows, int64_t cols, const Body& body) {
  const bool isSmall = rows * cols <= UINT32_MAX;  // A 64-bit division is several times slower.
  for (int64_t i = globalThreadIndex(); i < rows * cols; i += threadCount()) {
    const int64_t row = isSmall ? static_cast<uint32_t>(i) / static_cast<uint32_t>(cols) : i / cols;
    body(row, i - row * cols);
  }
}

/// One thread of a warp, which is a team as kernel::SerialTeam is. The order of a sum is fixed.
struct Lane {
  int index;

  template <class Body>
  __device__ void forEach(int64_t count, const Body& body) const {
    for (int64_t i = index; i < count; i += kWarp) body(i);
    __syncwarp();
  }

  template <class Term>
  __device__ auto sum(int64_t count, const Term& term) const {
    auto total = stridedSumOf(index, kWarp, count, term);
    for (int laneMask = kWarp / 2; laneMask > 0; laneMask /= 2)
      total += __shfl_xor_sync(~0U, total, laneMask);
    return total;
  }

  __device__ float max(int64_t count, const float* x) const {
    float peak = -INFINITY;
    for (int64_t i = index; i < count; i += kWarp) peak = fmaxf(peak, x[i]);
    for (int laneMask = kWarp / 2; laneMask > 0; laneMask /= 2)
      peak = fmaxf(peak, __shfl_xor_sync(~0U, peak, laneMask));
    return peak;
  }
};

/// Calls `body(item, Lane)` for the items of this thread's warp.
template <class Body>
__device__ void forEachByWarp(int64_t items, const Body& body) {
  const Lane lane{static_cast<int>(threadIdx.x % kWarp)};
  for (int64_t i = globalThreadIndex() / kWarp; i < items; i += threadCount() / kWarp)
    body(i, lane);
}

/// Σ `term(row)` over every `parts`-th row from `part` on.
template <class Term>
__device__ float partOfColumnSum(int64_t part, int64_t parts, int64_t rows, const Term& term) {
  if (rows <= kLongColumn) return stridedSumOf(part, parts, rows, term);
  return static_cast<float>(
      stridedSumOf(part, parts, rows, [&](int64_t row) { return double{term(row)}; }));
}

// ---- Fusable kernels
//
// A kernel is fusable if it has `gridOf(kernel)` and `execute(kernel, Pass)`. The second must give
// the same bits in a grid of any size, so that it can run by itself or in a persistent kernel.

struct Grid {
  int64_t threads = 0;  // How many it can keep busy. With none it is skipped.
  int passes = 1;       // All threads finish one before any starts the next.
  int64_t cols = 1;     // Of a portable kernel, whose `cols()` only the host can call.
};

struct Pass {
  Grid grid;
  int index;
  void* partialSums;  // `kPartialSumBytes` that last from one pass to the next.
};

// ---- Launches

inline unsigned blocksFor(int64_t threads, const StreamContext& context) {
  return static_cast<unsigned>(std::min(divCeil(threads, kBlock), context.maxBlocks()));
}

template <class... Parameters, class... Arguments>
void launchKernel(void (*kernel)(Parameters...), dim3 blocks, cudaStream_t stream,
                  const Arguments&... arguments) {
  const cudaLaunchConfig_t config{.gridDim = blocks, .blockDim = kBlock, .stream = stream};
  PADDLE_CUDA(cudaLaunchKernelEx(&config, kernel, arguments...));
}

template <class Body>
__global__ void elementsKernel(int64_t rows, int64_t cols, Body body) {
  forEachElement(rows, cols, body);
}

template <class Body>
__global__ void warpPerItemKernel(int64_t items, Body body) {
  forEachByWarp(items, body);
}

template <class Body>
void launchForEachElement(int64_t rows, int64_t cols, StreamContext& context, const Body& body) {
  if (rows * cols == 0) return;
  launchKernel(elementsKernel<Body>, blocksFor(rows * cols, context), context.stream(), rows, cols,
               body);
}

template <class Body>
void launchForEachByWarp(int64_t items, StreamContext& context, const Body& body) {
  if (items == 0) return;
  launchKernel(warpPerItemKernel<Body>, blocksFor(items * kWarp, context), context.stream(), items,
               body);
}

// ---- Formulas

__device__ inline float select(bool condition, float yes, float no) { return condition ? yes : no; }
__device__ inline float abs(float x) { return fabsf(x); }
__device__ inline float sqrt(float x) { return sqrtf(x); }
__device__ inline float exp(float x) { return expf(x); }
__device__ inline float expm1(float x) { return expm1f(x); }
__device__ inline float log(float x) { return logf(x); }
__device__ inline float log1p(float x) { return log1pf(x); }
__device__ inline float tanh(float x) { return tanhf(x); }

#include "paddle/kernels/formulas/Functions-inl.h"

/// `std::visit`, which device code cannot call.
template <size_t kIndex = 0, class Body>
__device__ float withFunction(const Function& function, const Body& body) {
  if constexpr (kIndex + 1 < std::variant_size_v<Function>) {
    if (function.index() != kIndex) return withFunction<kIndex + 1>(function, body);
  }
  return body(*std::get_if<kIndex>(&function));
}

__device__ inline float valueOf(const Function& function, float x) {
  return withFunction(function, [&](auto f) { return value(f, x); });
}

}  // namespace paddle::cuda
