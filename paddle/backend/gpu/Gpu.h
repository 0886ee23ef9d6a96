#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "paddle/base/Range.h"
#include "paddle/tensor/Device.h"

// What a GPU back end provides.

namespace paddle {

/// The ranks of a distributed run, each with a GPU.
struct GpuRanks {
  Partition rank;
  /// Gathers every rank's bytes.
  std::function<std::vector<std::vector<char>>(std::span<const char>)> allGather;
};

/// One GPU and its main stream. Functions that Device has too mean the same here. Only the thread
/// that holds `mutex` may call them.
class Gpu {
 public:
  /// An instantiated CUDA graph: kernels that can be launched again as one.
  class CapturedGraph {
   public:
    virtual ~CapturedGraph() = default;
    virtual void replay() = 0;
  };

  virtual ~Gpu() = default;

  virtual std::string name() const = 0;
  /// Identifies it among all hosts, whatever its ordinal in a process.
  virtual std::string uuid() const = 0;
  /// Whether it has tensor cores for TF32 and bf16.
  virtual bool hasReducedPrecision() const = 0;

  virtual void* allocate(size_t bytes, Memory where) = 0;
  virtual void release(void* memory, size_t bytes, Memory where) = 0;
  virtual void upload(const void* host, void* device, size_t bytes) = 0;
  virtual void download(const void* device, void* host, size_t bytes) = 0;
  virtual void copy(const void* from, void* to, size_t bytes) = 0;

  /// Runs the kernels in order. It may fuse launches, which changes no bit of a result.
  virtual void launch(std::span<const Kernel> kernels) = 0;
  /// Captures the kernels without running them. A capture cannot allocate, so they must have run
  /// under the current `workspaceVersion`.
  virtual std::unique_ptr<CapturedGraph> capture(std::span<const Kernel> kernels) = 0;
  /// Changes when the back end's own working memory moves, which outdates all captured graphs.
  virtual int64_t workspaceVersion() const = 0;

  virtual void addAsync(const float* from, float* to, int64_t count) = 0;
  virtual void startAsync() = 0;
  virtual void waitForAsync() = 0;

  /// All ranks must call these two, in the same order.
  virtual void joinRanks(const GpuRanks& ranks) = 0;
  /// Replaces the array by its sum over the ranks, on the side stream like `addAsync`.
  virtual void allReduceAsync(float* array, int64_t count) = 0;

  std::mutex mutex;
};

class GpuBackend {
 public:
  virtual ~GpuBackend() = default;

  /// 0 if there is none. If there are GPUs that cannot be used, it throws an Error that says why.
  virtual int gpuCount() = 0;
  /// No convolution will take more than `convolutionWorkspace` bytes of working memory.
  virtual std::shared_ptr<Gpu> open(int ordinal, size_t convolutionWorkspace) = 0;
  /// Joins GPUs that this back end has opened.
  virtual std::unique_ptr<Interconnect> connect(const std::vector<std::shared_ptr<Gpu>>& gpus) = 0;
};

}  // namespace paddle

/// The one symbol that a back end's library exports.
extern "C" paddle::GpuBackend* paddleGpuBackend();
