#include <cub/block/block_reduce.cuh>

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Reductions.h"

namespace paddle::cuda {
namespace {

/// A block takes 32 neighbouring columns, and each of its warps every 32nd row of them.
__global__ void __launch_bounds__(kWarp* kWarp) columnSumsKernel(kernel::ColumnSums k) {
  __shared__ float parts[kWarp][kWarp];
  const int64_t column = int64_t{blockIdx.x} * kWarp + threadIdx.x;
  float sum = stridedSumOf(threadIdx.y, kWarp, column < k.x.cols ? k.x.rows : 0,
                           [&](int64_t row) { return k.x.row(row)[column]; });
  parts[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.y > 0 || column >= k.x.cols) return;
  for (int part = 1; part < kWarp; ++part) sum += parts[part][threadIdx.x];
  k.y.write(0, column, sum);
}

/// For a single block.
__global__ void addToTotalKernel(kernel::AddToTotal k) {
  using Reduce = cub::BlockReduce<double, kBlock>;
  __shared__ Reduce::TempStorage shared;
  double own = 0;
  for (int64_t i = threadIdx.x; i < k.x.size(); i += kBlock)
    own += k.x.row(i / k.x.cols)[i % k.x.cols];
  const double total = Reduce(shared).Sum(own);
  if (threadIdx.x == 0) *k.total += total;
}

}  // namespace

template <>
void run(const kernel::RowSums& k, StreamContext& context) {
  forEachByWarp(k.x.rows, context, [=] __device__(int64_t r, Lane lane) {
    const float sum = lane.sum(k.x.cols, [&](int64_t c) {
      return k.factor.data ? k.x.row(r)[c] * k.factor.row(r)[c] : k.x.row(r)[c];
    });
    if (lane.index == 0) k.y.write(r, 0, sum);
  });
}

template <>
void run(const kernel::ColumnSums& k, StreamContext& context) {
  if (k.x.cols == 0) return;
  const auto blocks = static_cast<unsigned>((k.x.cols + kWarp - 1) / kWarp);
  columnSumsKernel<<<blocks, dim3(kWarp, kWarp), 0, context.stream()>>>(k);
  PADDLE_CUDA(cudaGetLastError());
}

template <>
void run(const kernel::AddToTotal& k, StreamContext& context) {
  addToTotalKernel<<<1, kBlock, 0, context.stream()>>>(k);
  PADDLE_CUDA(cudaGetLastError());
}

}  // namespace paddle::cuda
