#include "paddle/backend/cuda/Convolution.h"
#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Kernel.h"

namespace paddle::cuda {
namespace {

__global__ void addKernel(const float* from, float* to, int64_t count) {
  for (int64_t i = globalThreadIndex(); i < count; i += threadCount()) to[i] += from[i];
}

struct Launcher {
  template <class K>
  void operator()(const K& work) const {
    if constexpr (kernel::Portable<K>) {
      forEachElement(work.rows(), work.cols(), context, work);
    } else if constexpr (!std::is_same_v<K, kernel::Gemm> && !Convolves<K>) {
      run(work, context);
    }
  }

  StreamContext& context;
};

}  // namespace

void launch(const Kernel& kernel, StreamContext& context) {
  std::visit(Launcher{context}, kernel.work);
}

void addInBackground(const float* from, float* to, int64_t count, cudaStream_t stream) {
  constexpr unsigned kFewBlocks = 16;
  addKernel<<<kFewBlocks, kBlock, 0, stream>>>(from, to, count);
  PADDLE_CUDA(cudaGetLastError());
}

cudaError_t probeKernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, addKernel);
}

}  // namespace paddle::cuda
