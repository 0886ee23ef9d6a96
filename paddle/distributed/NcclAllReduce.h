#pragma once

#include "paddle/backend/gpu/GpuDevice.h"
#include "paddle/distributed/Communicator.h"
#include "paddle/machine/GradBucketReducer.h"

namespace paddle {

/// All-reduce of dense gradients over NCCL, on a stream that overlaps the backward pass. Each rank
/// must have a single replica, with a GPU of its own that holds all parameters.
class NcclAllReduce : public GradBucketReducer {
 public:
  NcclAllReduce(Communicator communicator, const Plan& plan, const Parameters& parameters,
                GpuDevice& gpu);

  void markReady(int replica, const Gradients& gradients) override;

 private:
  void reduceRemaining(std::span<const Gradients> replicas, std::span<float> flags) override;
  const float* reduced(Range range, const Gradient& /*gradient*/) override {
    return sums_.data() + range.begin;
  }

  Communicator communicator_;
  GpuDevice& gpu_;
  DeviceArray<float> sums_;
  size_t sent_ = 0;
};

}  // namespace paddle
