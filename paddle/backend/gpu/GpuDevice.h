#pragma once

#include "paddle/backend/gpu/CudaGraphCache.h"
#include "paddle/backend/gpu/Gpu.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// The Device of one thread on a GPU, which other threads may use too.
class GpuDevice : public Device {
 public:
  GpuDevice(std::shared_ptr<Gpu> gpu, int ordinal, bool usesGraphs = true);
  ~GpuDevice() override;

  int ordinal() const override { return ordinal_; }
  void enter() override;

  void* allocate(size_t bytes, Memory where) override;
  void release(void* memory, size_t bytes, Memory where) override;
  void upload(const void* host, void* device, size_t bytes) override;
  void download(const void* device, void* host, size_t bytes) override;
  void copy(const void* from, void* to, size_t bytes) override;
  const void* stage(const void* host, size_t bytes) override;

  void launch(const Kernel& kernel) override;
  void beginCapture() override { isCapturing_ = usesGraphs_; }
  void endCapture() override;

  void addAsync(const float* from, float* to, int64_t count) override;
  void startAsync() override;
  void waitForAsync() override;

  /// As in Gpu.
  std::string uuid() const { return gpu_->uuid(); }
  void joinRanks(const GpuRanks& ranks);
  void allReduceAsync(float* array, int64_t count);

  /// How often the host has waited for the GPU, and how often a CUDA graph was replayed.
  int64_t downloads() const { return downloads_; }
  int64_t replays() const { return graphs_.replays(); }

 private:
  /// Locks the GPU, and launches the deferred kernels.
  [[nodiscard]] std::unique_lock<std::mutex> lockAndFlush();

  // These need the lock.
  void freeGarbage();
  void flush();
  void uploadStaged();

  std::shared_ptr<Gpu> gpu_;
  int ordinal_;
  bool usesGraphs_;
  bool isCapturing_ = false;
  CudaGraphCache graphs_;
  int64_t downloads_ = 0;
  std::exception_ptr failure_;  // From `release`, which destructors call. The next call throws it.

  struct Block {
    void* memory;
    size_t bytes;
    Memory where;
  };
  std::vector<Block> garbage_;  // Released, but not yet freed.
  size_t garbageBytes_ = 0;

  // Arenas for `stage`, which start empty in each job. The last is the largest.
  std::vector<DeviceArray<std::byte>> arenas_;
  int64_t staged_ = 0;
  std::vector<std::byte> waiting_;  // The end of what is staged, which is uploaded in one copy.
};

}  // namespace paddle
