#include "paddle/backend/cuda/MultiTensor.cuh"
#include "paddle/kernels/GradientNorm.h"

namespace paddle::cuda {
namespace gradient_norm {

/// Row y of the grid takes every gridDim.y-th parameter, and a warp takes a chunk.
__global__ void squaresKernel(const DenseSquares* parameters, int count,
                              const float* const* gradients, double* sums) {
  for (int which = blockIdx.y; which < count; which += gridDim.y) {
    const DenseSquares own = parameters[which];
    forEachByWarp(own.chunks(), [&](int64_t index, Lane lane) {
      const Range chunk = own.chunk(index);
      const double sum = lane.sum(chunk.size(), [&](int64_t i) {
        float g = 0;
        for (int64_t part = own.gradients.begin; part < own.gradients.end; ++part)
          g += gradients[part][chunk.begin + i];
        return double{g} * g;
      });
      if (lane.index == 0) sums[own.firstSum + index] = sum;
    });
  }
}

}  // namespace gradient_norm

template <>
void run(const kernel::SquareDense& k, StreamContext& context) {
  if (k.parameters.empty()) return;
  int64_t mostChunks = 1;
  for (const DenseSquares& own : k.parameters) mostChunks = std::max(mostChunks, own.chunks());

  const auto [parameters, gradients] = uploadLists(k.parameters, k.gradients, context);
  const auto count = static_cast<int>(k.parameters.size());
  launchKernel(gradient_norm::squaresKernel, multiTensorGrid(mostChunks * kWarp, count, context),
               context.stream(), parameters, count, gradients, k.sums);
}

}  // namespace paddle::cuda
