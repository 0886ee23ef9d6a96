#include "paddle/backend/cuda/Convolver.h"
#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Kernel.h"

namespace paddle::cuda {
namespace {

__global__ void addKernel(const float* from, float* to, int64_t count) {
  for (int64_t i = threadNumber(); i < count; i += threadCount()) to[i] += from[i];
}

struct Launcher {
  template <class K>
  void operator()(const K& work) const {
    if constexpr (kernel::Portable<K>) {
      forEachCell(work.rows(), work.cols(), queue, work);
    } else if constexpr (!std::is_same_v<K, kernel::Gemm> && !Convolves<K>) {
      run(work, queue);
    }
  }

  Queue& queue;
};

}  // namespace

void launch(const Kernel& kernel, Queue& queue) { std::visit(Launcher{queue}, kernel.work); }

void addQuietly(const float* from, float* to, int64_t count, cudaStream_t stream) {
  constexpr unsigned kFewBlocks = 16;
  addKernel<<<kFewBlocks, kBlock, 0, stream>>>(from, to, count);
  PADDLE_CUDA(cudaGetLastError());
}

cudaError_t probeKernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, addKernel);
}

}  // namespace paddle::cuda
