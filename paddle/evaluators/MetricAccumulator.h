#pragma once

#include <optional>

#include "paddle/evaluators/MetricState.h"
#include "paddle/graph/Executor.h"

namespace paddle {

class Evaluator;

/// One evaluator's access to one replica: the values of the forward pass, and the MetricState to
/// update.
///
/// A step need not wait for a GPU. Sums stay on the device until `take`. So do copies of an
/// evaluator's `hostInputs`, and its `update` is then called for many batches in a row.
class MetricAccumulator {
 public:
  static constexpr int kDeviceSums = 2;

  MetricAccumulator(const Evaluator& evaluator, const Executor& executor, Device& device);

  // ---- For the replica, which calls the first two after each forward pass

  void update();
  void keepHostInputs();
  /// Returns the state, and resets it.
  MetricState take();

  // ---- For the evaluator

  const Tensor& value(ValueId id) const { return executor_.value(id); }
  /// Copies a value to the host. That waits for the device, unless it is one of the `hostInputs`.
  HostTensor onHost(ValueId id) const;
  /// The weight of each row: 1, if there are none.
  std::vector<float> weightsOnHost(std::optional<ValueId> weights, int64_t rows) const {
    return weights ? onHost(*weights).values : std::vector<float>(rows, 1);
  }
  MetricState& state() { return state_; }

  /// Adds the sum of x's elements to one of the state's first kDeviceSums sums.
  void addOnDevice(int sum, const ConstMatrix& x);

 private:
  /// A value of an earlier batch. Its data is on the device, until `updateFromKept`.
  struct Kept {
    HostTensor tensor;
    Range words;
  };

  void updateFromKept();

  const Evaluator& evaluator_;
  const Executor& executor_;
  Device& device_;
  DeviceArray<double> deviceSums_;
  MetricState state_;

  std::vector<ValueId> hostInputs_;  // Empty on the CPU.
  std::vector<Kept> kept_;           // Those inputs of each batch in turn.
  DeviceArray<int32_t> keptWords_;
  std::span<const Kept> keptBatch_;  // The one that the evaluator is reading.
};

}  // namespace paddle
