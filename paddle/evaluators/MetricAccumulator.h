#pragma once

#include <optional>

#include "paddle/evaluators/MetricState.h"
#include "paddle/graph/Executor.h"
#include "paddle/kernels/Reductions.h"

namespace paddle {

/// Collects one evaluator's MetricState on one thread. Sums can stay on the device until they are
/// taken, so that a step need not wait for it.
class MetricAccumulator {
 public:
  static constexpr int kDeviceSums = 2;

  MetricAccumulator(const Executor& executor, Device& device)
      : executor_(executor), device_(device), deviceSums_(device, kDeviceSums) {}

  const Tensor& value(ValueId id) const { return executor_.value(id); }
  /// Waits for the device.
  Column onHost(ValueId id) const { return toHost(device_, value(id)); }
  /// The weight of each row: 1, if there are none.
  std::vector<float> weightsOnHost(std::optional<ValueId> weights, int64_t rows) const {
    return weights ? onHost(*weights).values : std::vector<float>(rows, 1);
  }
  MetricState& state() { return tally_; }

  /// Adds all of x to one of the first kDeviceSums sums.
  void addOnDevice(int sum, const ConstMatrix& x) {
    device_.run(kernel::AddToTotal{.x = x, .total = deviceSums_.data() + sum});
  }

  /// Returns what was collected, and starts again.
  MetricState take() {
    const std::vector<double> sums = deviceSums_.download();
    for (size_t i = 0; i < sums.size(); ++i) tally_.add(i, sums[i]);
    deviceSums_.upload(std::vector<double>(kDeviceSums));
    return std::exchange(tally_, {});
  }

 private:
  const Executor& executor_;
  Device& device_;
  DeviceArray<double> deviceSums_;
  MetricState tally_;
};

}  // namespace paddle
