#pragma once

#include <optional>

#include "paddle/evaluators/MetricState.h"
#include "paddle/graph/Executor.h"
#include "paddle/kernels/Reductions.h"

namespace paddle {

/// One evaluator's access to one replica: the values of the forward pass, and the MetricState to
/// update. Sums may stay on the device until `take`, so that a step need not synchronize.
class MetricAccumulator {
 public:
  static constexpr int kDeviceSums = 2;

  MetricAccumulator(const Executor& executor, Device& device)
      : executor_(executor), device_(device), deviceSums_(device, kDeviceSums) {}

  const Tensor& value(ValueId id) const { return executor_.value(id); }
  /// Copies a value to the host, which waits for the device.
  HostTensor onHost(ValueId id) const { return toHost(device_, value(id)); }
  /// The weight of each row: 1, if there are none.
  std::vector<float> weightsOnHost(std::optional<ValueId> weights, int64_t rows) const {
    return weights ? onHost(*weights).values : std::vector<float>(rows, 1);
  }
  MetricState& state() { return state_; }

  /// Adds the sum of x's elements to one of the state's first kDeviceSums sums.
  void addOnDevice(int sum, const ConstMatrix& x) {
    device_.run(kernel::AddToTotal{.x = x, .total = deviceSums_.data() + sum});
  }

  /// Returns the state, and resets it.
  MetricState take() {
    const std::vector<double> sums = deviceSums_.download();
    for (size_t i = 0; i < sums.size(); ++i) state_.add(i, sums[i]);
    deviceSums_.upload(std::vector<double>(kDeviceSums));
    return std::exchange(state_, {});
  }

 private:
  const Executor& executor_;
  Device& device_;
  DeviceArray<double> deviceSums_;
  MetricState state_;
};

}  // namespace paddle
