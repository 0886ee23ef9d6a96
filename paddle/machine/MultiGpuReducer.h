#pragma once

#include <mutex>

#include "paddle/machine/GradBucketReducer.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// Bucketed all-reduce among the GPUs of one process, on streams that overlap the backward pass.
/// Each replica must have a GPU of its own that holds all parameters.
///
/// The last thread to finish a bucket queues the all-reduce for all GPUs. So no GPU ever waits for
/// a thread that has failed.
class MultiGpuReducer : public GradBucketReducer {
 public:
  MultiGpuReducer(const Plan& plan, const Parameters& parameters, Workers& workers);

  /// Call it before each backward pass.
  void start();
  void markReady(int replica, const Gradients& gradients) override;
  /// As `finish`, and the first replica's gradients also get their `denseOnEachGpu`.
  void finishOnAllGpus(std::span<Gradients> replicas);

 private:
  struct PerGpu {
    DeviceArray<float> sums;
    size_t bucketsReady = 0;
  };

  void reduceRemaining(std::span<const Gradients> replicas, std::span<float> flags) override;
  const float* reduced(Range range, const Gradient& /*gradient*/) override {
    return gpus_[0].sums.data() + range.begin;
  }

  Workers& workers_;
  std::vector<PerGpu> gpus_;
  std::mutex mutex_;  // For writing `bucketsReady`, and for the interconnect.
};

}  // namespace paddle
