#pragma once

#include <span>

#include "paddle/kernels/FusedUpdate.h"
#include "paddle/optimizer/LearningMethod.h"
#include "paddle/parameter/Parameter.h"

namespace paddle {

/// The update of one copy of a parameter: which rule it follows, and the buffers that the rule
/// needs. Functions that take a Partition are called by every thread; the others by one.
class ParameterOptimizer {
 public:
  struct Batch {
    int64_t number = 0;        // t
    int64_t numberInPass = 0;  // From 1.
    double rate = 0;           // Before the parameter's own factor.
  };

  /// Device memory that an exact resume has to bring back.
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
  int32_t unshrunkBatches() const { return unshrunkBatches_; }
  void setUnshrunkBatches(int32_t count) { unshrunkBatches_ = count; }

  void startBatch(const Batch& batch);
  const UpdateStep& step() const { return step_; }
  const UpdateState& state() const { return state_; }
  RowClock* clocks() const { return clocks_.data(); }

  /// Whether the sweep leaves the sum, which is on the host, to `Device::addAsync`.
  bool sumsBeside() const { return sumsBeside_; }

  /// Whether this batch also shrinks the rows that the sweep did not touch.
  bool hasShrinkToComplete() const { return isSparse_ && step_.shrinkBatches > 0; }
  void completeShrink(Device& device, Partition share) const;

  /// Returns whether any decay or share of the average may be owed, which `catchUp` then pays.
  bool startCatchUp();
  void catchUp(Device& device, Partition share) const;

 private:
  /// Where L1 and L2 are applied.
  enum class Decay { kInStep, kEveryBatch, kLazily, kPeriodically };

  bool shrinksLater() const { return decay_ == Decay::kLazily || decay_ == Decay::kPeriodically; }
  void chooseDecay();
  void enableBuffers(bool averages, bool storesRates);
  kernel::CatchUpRows settling(Partition share) const;

  Parameter* parameter_;
  const LearningMethod* method_;
  bool isSparse_;
  bool sumsBeside_ = false;
  Decay decay_ = Decay::kInStep;
  int32_t unshrunkBatches_ = 0;  // Under periodic decay.
  UpdateStep step_;
  UpdateState state_;
  DeviceArray<float> mask_;
  DeviceArray<RowClock> clocks_;
};

}  // namespace paddle
