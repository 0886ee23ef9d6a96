#pragma once

#include "paddle/backend/gpu/GpuDevice.h"
#include "paddle/distributed/Communicator.h"
#include "paddle/distributed/GradBucketReducer.h"

namespace paddle {

/// Sums from GPU to GPU, on a stream beside the backward pass. Each rank must have a single worker,
/// with a GPU of its own that holds all parameters.
class NcclAllReduce : public GradBucketReducer {
 public:
  NcclAllReduce(Communicator communicator, const Plan& plan, const Parameters& parameters,
                GpuDevice& gpu);

  void collect(int worker, const Gradients& gradients) override;

 private:
  void sendTheRest(std::span<const Gradients> threads, std::span<float> marks) override;
  const float* sumsFor(Range place, const Gradient& /*gradient*/) override {
    return sums_.data() + place.begin;
  }

  Communicator communicator_;
  GpuDevice& gpu_;
  DeviceArray<float> sums_;
  size_t sent_ = 0;
};

}  // namespace paddle
