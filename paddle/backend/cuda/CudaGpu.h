#pragma once

#include "paddle/backend/cuda/Convolution.h"
#include "paddle/backend/cuda/Gemm.h"
#include "paddle/backend/gpu/Gpu.h"

namespace paddle::cuda {

/// Queues an all-reduce of an array over all ranks.
using AllReduce = std::function<void(float* array, int64_t count, cudaStream_t stream)>;

class CudaGpu : public Gpu {
 public:
  /// That GPU must be the current one.
  CudaGpu(int ordinal, size_t convolutionWorkspace);
  ~CudaGpu() override;

  cudaStream_t stream() const { return context_.stream(); }
  cudaStream_t sideStream() const { return sideStream_.get(); }

  std::string name() const override { return context_.properties().name; }
  std::string uuid() const override;
  bool hasReducedPrecision() const override { return context_.properties().major >= 8; }
  void* allocate(size_t bytes, Memory where) override;
  void release(void* memory, size_t bytes, Memory where) override;
  void upload(const void* host, void* device, size_t bytes) override;
  void download(const void* device, void* host, size_t bytes) override;
  void copy(const void* from, void* to, size_t bytes) override;
  void launch(std::span<const Kernel> kernels) override;
  std::unique_ptr<CapturedGraph> capture(std::span<const Kernel> kernels) override;
  int64_t workspaceVersion() const override {
    return context_.scratchVersion() + convolver_.workspace().version();
  }
  void addAsync(const float* from, float* to, int64_t count) override;
  void startAsync() override;
  void waitForAsync() override;
  void joinRanks(const GpuRanks& ranks) override;
  void allReduceAsync(float* array, int64_t count) override;

  int ordinal() const { return ordinal_; }
  /// The current GPU is a setting of each thread, and any thread may call.
  void makeCurrent() const { PADDLE_CUDA(cudaSetDevice(ordinal_)); }

 private:
  void waitUntilIdle() const noexcept;
  void launchAlone(const Kernel& kernel);

  int ordinal_;
  StreamContext context_;
  Cublas cublas_{context_};
  Convolver convolver_;
  std::vector<std::byte> commands_;  // For persistent kernels.
  Workspace commandsOnDevice_{stream()};
  bool fusesLaunches_ = context_.properties().cooperativeLaunch != 0;
  Stream sideStream_ = newStream();
  Event reached_ = newEvent();
  AllReduce allReduce_;
};

}  // namespace paddle::cuda
