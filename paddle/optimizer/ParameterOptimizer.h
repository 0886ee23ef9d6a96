#pragma once

#include <span>

#include "paddle/kernels/FusedUpdate.h"
#include "paddle/optimizer/LearningMethod.h"
#include "paddle/parameter/Parameter.h"

namespace paddle {

/// The optimizer state and hyperparameters of one copy of a parameter. Every thread calls the
/// functions that take a Partition, and one thread the others.
///
/// A sparse parameter is updated lazily: a batch updates only the rows that it touches, and the
/// others catch up later on their weight decay and on their part in the average. Under Adam and
/// AdamW a row decays only in the batches that touch it.
class ParameterOptimizer {
 public:
  struct Batch {
    int64_t number = 0;        // t
    int64_t numberInPass = 0;  // From 1.
    double rate = 0;           // The learning rate, before the parameter's own factor.
  };

  /// An array on the device that an exact resume must restore.
  struct Array {
    const char* name;
    void* data;
    size_t bytes;
  };

  /// Refuses settings that do not go together. `mask` is that of `prune`.
  ParameterOptimizer(Parameter& parameter, const LearningMethod& method,
                     const OptimizationConfig& config, std::span<const float> mask,
                     bool storesRates);

  Parameter& parameter() const { return *parameter_; }

  std::vector<Array> arrays() const;
  int32_t pendingDecayBatches() const { return pendingDecayBatches_; }
  void setPendingDecayBatches(int32_t count) { pendingDecayBatches_ = count; }

  /// Makes each update multiply the gradient by the number at that address on the device.
  void setGradientFactor(const float* factor) { step_.gradientFactor = factor; }

  void startBatch(const Batch& batch);
  const UpdateStep& step() const { return step_; }
  const UpdateState& state() const { return state_; }
  RowTimestamps* clocks() const { return clocks_.data(); }

  /// Whether the sum for averaging is on the host, so that `Device::addAsync` adds to it in place
  /// of the fused update.
  bool sumsAsync() const { return sumsAsync_; }
  /// Whether a gradient of 0 leaves an element and its state as they are.
  bool ignoresZeroGradient() const;

  /// Whether this batch must also apply weight decay to the rows that it did not touch.
  bool mustDecayUntouchedRows() const {
    return isSparse_ && decay_ == WeightDecay::kPeriodically && step_.decayBatches > 0;
  }
  void decayUntouchedRows(Device& device, Partition partition) const;

  /// Returns whether any weight decay or averaging may be pending, which `catchUp` then applies.
  bool startCatchUp();
  void catchUp(Device& device, Partition partition) const;

 private:
  /// When L1 and L2 weight decay are applied. kInStep adds L2 to the gradient. The others shrink
  /// the values after the step.
  enum class WeightDecay { kInStep, kEveryBatch, kLazily, kPeriodically };

  bool decaysLater() const {
    return decay_ == WeightDecay::kLazily || decay_ == WeightDecay::kPeriodically;
  }
  void chooseWeightDecay();
  void enableBuffers(bool averages, bool storesRates);
  kernel::CatchUpRows catchUpKernel(Partition partition) const;

  Parameter* parameter_;
  const LearningMethod* method_;
  bool isSparse_;
  bool sumsAsync_ = false;
  WeightDecay decay_ = WeightDecay::kInStep;
  double decoupledDecay_ = 0;        // AdamW's weight_decay, if it applies to this parameter.
  int32_t pendingDecayBatches_ = 0;  // Under periodic decay.
  UpdateStep step_;
  UpdateState state_;
  DeviceArray<float> mask_;
  DeviceArray<RowTimestamps> clocks_;
};

}  // namespace paddle
