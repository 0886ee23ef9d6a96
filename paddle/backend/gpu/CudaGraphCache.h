#pragma once

#include <list>

#include "paddle/backend/gpu/Gpu.h"

namespace paddle {

/// A cache of CUDA graphs, keyed by a sequence of kernels and all their arguments. A sequence that
/// is launched three times in quick succession is captured as a graph, and from then on replayed.
/// The ops still run on the host at every step and produce the key, so a replay cannot differ from
/// eager launches.
class CudaGraphCache {
 public:
  CudaGraphCache();
  ~CudaGraphCache();

  /// Defers a kernel. False if too many are deferred, or this one cannot be captured.
  bool add(const Kernel& kernel);
  /// Launches the deferred kernels.
  void launchOn(Gpu& gpu);

  /// Advances the clock by which "quick succession" is measured.
  void startJob() { ++job_; }

  int64_t replays() const { return replays_; }

 private:
  struct Entry {
    std::string key;
    std::unique_ptr<Gpu::CapturedGraph> graph;
    int64_t workspaceVersion = 0;
    int64_t lastJob = 0;
    int64_t streak = 0;  // Its eager runs in quick succession, under that version.
  };

  std::vector<Kernel> kernels_;
  std::string key_;
  std::list<Entry> entries_;  // The most recent first.
  int64_t job_ = 0;
  int64_t replays_ = 0;
};

}  // namespace paddle
