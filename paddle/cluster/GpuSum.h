#pragma once

#include "paddle/cluster/Cluster.h"
#include "paddle/cluster/DenseSum.h"
#include "paddle/math/gpu/GpuDevice.h"

namespace paddle {

/// Sums from GPU to GPU, on a stream beside the backward pass. Each rank must have a single worker,
/// with a GPU of its own that holds all parameters.
class GpuSum : public DenseSum {
 public:
  GpuSum(Cluster cluster, const Plan& plan, const Parameters& parameters, GpuDevice& gpu);

  void collect(int worker, const Gradients& gradients) override;

 private:
  void sendTheRest(std::span<const Gradients> threads, std::span<float> marks) override;
  const float* sumsFor(Range place, const Gradient& /*gradient*/) override {
    return sums_.data() + place.begin;
  }

  Cluster cluster_;
  GpuDevice& gpu_;
  DeviceArray<float> sums_;
  size_t sent_ = 0;
};

}  // namespace paddle
