#pragma once

#include <list>

#include "paddle/backend/gpu/Gpu.h"

namespace paddle {

/// Collects a series of kernels. The second time that the very same series is launched it is
/// recorded, and from then on replayed. The ops still run on the host at every step, and the series
/// are compared argument by argument, so a replay cannot differ from the plain run.
class CudaGraphCache {
 public:
  CudaGraphCache();
  ~CudaGraphCache();

  /// False if the series is full, or the kernel cannot be held back.
  bool add(const Kernel& kernel);
  /// Launches the series, and starts another.
  void launchOn(Gpu& gpu);

  int64_t replays() const { return replays_; }

 private:
  struct Known {
    std::string fingerprint;
    std::unique_ptr<Gpu::Recording> recording;
  };

  std::vector<Kernel> kernels_;
  std::string fingerprint_;
  std::list<Known> known_;  // The most recent first.
  int64_t replays_ = 0;
};

}  // namespace paddle
