#pragma once

#include <list>

#include "paddle/backend/gpu/Gpu.h"

namespace paddle {

/// A cache of CUDA graphs, keyed by a sequence of kernels and all their arguments. The second time
/// that a sequence is launched it is captured as a graph, and from then on replayed. The ops still
/// run on the host at every step and produce the key, so a replay cannot differ from eager
/// launches.
class CudaGraphCache {
 public:
  CudaGraphCache();
  ~CudaGraphCache();

  /// Defers a kernel. False if too many are deferred, or this one cannot be captured.
  bool add(const Kernel& kernel);
  /// Launches the deferred kernels.
  void launchOn(Gpu& gpu);

  int64_t replays() const { return replays_; }

 private:
  struct Entry {
    std::string key;
    std::unique_ptr<Gpu::CapturedGraph> graph;
  };

  std::vector<Kernel> kernels_;
  std::string key_;
  std::list<Entry> entries_;  // The most recent first.
  int64_t replays_ = 0;
};

}  // namespace paddle
