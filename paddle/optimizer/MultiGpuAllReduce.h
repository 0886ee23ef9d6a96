#pragma once

#include "paddle/optimizer/FusedUpdate.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// All-reduce among the GPUs of one process, for a parameter that has a copy on each. Dense
/// gradients are summed, unless the machine has done that already, and sparse rows are
/// all-gathered. Every GPU gets the same bits, so the copies stay equal although each GPU updates
/// its own.
class MultiGpuAllReduce {
 public:
  MultiGpuAllReduce(const Parameter& parameter, size_t index, const Workers& workers);

  void run(std::span<const Gradients> gradients);
  /// For the copy in `workers.distinctDevices()[copy]`.
  const GradientParts& parts(size_t copy) const { return gpus_[copy].parts; }

 private:
  struct PerGpu {
    Device* device;
    DeviceArray<float> sum;
    std::vector<DeviceArray<std::byte>>
        received;  // The four arrays of each replica's SparseRowGrad.
    GradientParts parts;
  };

  size_t gpuOf(int worker) const;
  void sumDenseParts(std::span<const Gradients> gradients);
  void addBroadcasts(const SparseRowGrad& sparse, int worker);

  const Parameter* parameter_;
  size_t index_;
  const Workers* workers_;
  std::vector<PerGpu> gpus_;
  std::vector<float*> sums_;
  std::vector<Interconnect::Broadcast> broadcasts_;
};

}  // namespace paddle
