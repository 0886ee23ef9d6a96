#pragma once

// A small GEMM, in float32. Its time goes to latency, so it is cut finely: a block takes 16 × 16
// elements of c, and divides k among 16 groups of threads. Each thread keeps 4 × 4 sums.

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Gemm.h"

namespace paddle::cuda {

inline constexpr int kGemmTile = 16;
inline constexpr int kGemmDepth = 256;  // How much of k is in shared memory at once.
static_assert(kBlock == kGemmTile * kGemmTile);

/// A row for each step along k. The padding spreads a column over the banks.
using GemmPanel = float[kGemmDepth][kGemmTile + 4];

/// Loads 16 rows of a matrix with element (i, l) at `x.row(i)[l]`, or if `isTransposed` at
/// `x.row(l)[i]`. Neighbouring threads read neighbouring addresses.
__device__ inline void loadPanel(const ConstMatrix& x, bool isTransposed, int64_t first,
                                 Range inner, GemmPanel& panel) {
  const int64_t rows = isTransposed ? x.cols : x.rows;
  const int major = threadIdx.x / kGemmTile;
  const int minor = threadIdx.x % kGemmTile;
  const int i = isTransposed ? minor : major;
#pragma unroll 8
  for (int l = isTransposed ? major : minor; l < inner.size(); l += kGemmTile) {
    const float* element =
        isTransposed ? x.row(inner.begin + l) + first + i : x.row(first + i) + inner.begin + l;
    panel[l][i] = first + i < rows ? *element : 0;
  }
}

inline Grid gridOf(const kernel::Gemm& k) {
  return {divCeil(k.m(), kGemmTile) * divCeil(k.n(), kGemmTile) * kBlock};
}
__device__ inline void execute(const kernel::Gemm& k, Pass) {
  __shared__ __align__(16) GemmPanel a;
  __shared__ __align__(16) GemmPanel b;
  const int group = threadIdx.x / kGemmTile;
  const int member = threadIdx.x % kGemmTile;
  const int top = member / 4 * 4;
  const int left = member % 4 * 4;
  const int64_t depth = k.transposeA ? k.a.rows : k.a.cols;
  const int64_t across = divCeil(k.c.cols, kGemmTile);
  for (int64_t tile = blockIdx.x; tile < across * divCeil(k.c.rows, kGemmTile); tile += gridDim.x) {
    const int64_t firstRow = tile / across * kGemmTile;
    const int64_t firstColumn = tile % across * kGemmTile;
    float sums[4][4] = {};
    for (int64_t begin = 0; begin < depth; begin += kGemmDepth) {
      const Range inner{begin, std::min(begin + kGemmDepth, depth)};
      loadPanel(k.a, k.transposeA, firstRow, inner, a);
      loadPanel(k.b, !k.transposeB, firstColumn, inner, b);
      __syncthreads();
      for (int l = group; l < inner.size(); l += kGemmTile) {
#pragma unroll
        for (int i = 0; i < 16; ++i)
          sums[i / 4][i % 4] = fmaf(a[l][top + i / 4], b[l][left + i % 4], sums[i / 4][i % 4]);
      }
      __syncthreads();
    }

    // The groups' tiles take the place of a. Each thread adds up one element of them.
#pragma unroll
    for (int i = 0; i < 16; ++i)
      a[group * kGemmTile + top + i / 4][left + i % 4] = sums[i / 4][i % 4];
    __syncthreads();
    const int64_t row = firstRow + group;
    const int64_t column = firstColumn + member;
    if (row < k.c.rows && column < k.c.cols) {
      float sum = k.c.accumulates ? k.c.row(row)[column] : 0;
      for (int other = 0; other < kGemmTile; ++other) sum += a[other * kGemmTile + group][member];
      k.c.row(row)[column] = valueOf(k.function, k.bias ? sum + k.bias[column] : sum);
    }
    __syncthreads();
  }
}

}  // namespace paddle::cuda
