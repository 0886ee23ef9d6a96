#include "paddle/backend/cuda/CudaGpu.h"
#include "paddle/backend/cuda/Kernels.h"
#include "paddle/backend/cuda/Nccl.h"

namespace paddle::cuda {
namespace {

class Backend : public GpuBackend {
 public:
  int gpuCount() override {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary) return 0;
    if (status != cudaSuccess) fail("CUDA cannot start: {}", cudaGetErrorString(status));
    return count;
  }

  std::shared_ptr<Gpu> open(int ordinal, size_t convolutionWorkspace) override {
    PADDLE_CUDA(cudaSetDevice(ordinal));
    if (const cudaError_t status = probeKernels(); status != cudaSuccess) {
      fail("GPU {} cannot run this build's kernels ({}); see PADDLE_CUDA_ARCHITECTURES", ordinal,
           cudaGetErrorString(status));
    }
    return std::make_shared<CudaGpu>(ordinal, convolutionWorkspace);
  }

  std::unique_ptr<Interconnect> connect(const std::vector<std::shared_ptr<Gpu>>& gpus) override {
    std::vector<std::shared_ptr<CudaGpu>> own;
    own.reserve(gpus.size());
    for (const auto& gpu : gpus) own.push_back(std::static_pointer_cast<CudaGpu>(gpu));
    return connectWithNccl(std::move(own));
  }
};

}  // namespace
}  // namespace paddle::cuda

paddle::GpuBackend* paddleGpuBackend() {
  static paddle::cuda::Backend backend;
  return &backend;
}
