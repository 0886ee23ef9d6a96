#pragma once

#include <span>

#include "paddle/math/kernels/Update.h"
#include "paddle/optimizer/LearningMethod.h"
#include "paddle/parameter/Gradient.h"

namespace paddle {

/// One thread's working memory for the sweep.
struct alignas(64) SweepScratch {
  explicit SweepScratch(Device& device) : rowCount(device, 1), rows(device), sums(device) {}

  std::vector<const float*> denseParts;
  std::vector<RowTerms> termParts;
  DeviceArray<int32_t> rowCount;
  DeviceArray<int32_t> rows;
  DeviceArray<float> sums;
};

/// The update of one parameter: which rule it follows, and the buffers that the rule needs.
/// Functions that take a Share are called by every thread; the others by one.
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

  /// Refuses settings that do not go together. The values must have been loaded or drawn.
  ParameterOptimizer(Parameter& parameter, const LearningMethod& method,
                     const OptimizationConfig& config, bool keepsRates);

  Parameter& parameter() const { return *parameter_; }

  std::vector<Array> arrays() const;
  int32_t unshrunkBatches() const { return unshrunkBatches_; }
  void setUnshrunkBatches(int32_t count) { unshrunkBatches_ = count; }

  void startBatch(const Batch& batch);
  /// Sums the gradient parts in `scratch`, and updates this thread's elements or rows.
  void sweep(SweepScratch& scratch, int32_t* diverged, Device& device, Share share) const;

  /// Whether this batch also shrinks the rows that the sweep did not touch.
  bool hasShrinkToComplete() const { return isSparse_ && step_.shrinkBatches > 0; }
  void completeShrink(Device& device, Share share) const;

  /// Returns whether any decay or share of the average may be owed, which `catchUp` then pays.
  bool startCatchUp();
  void catchUp(Device& device, Share share) const;

 private:
  /// Where L1 and L2 are applied.
  enum class Decay { kInStep, kEveryBatch, kLazily, kPeriodically };

  bool shrinksLater() const { return decay_ == Decay::kLazily || decay_ == Decay::kPeriodically; }
  void chooseDecay();
  void enableBuffers(bool averages, bool keepsRates);
  void sweepDense(SweepScratch& scratch, int32_t* diverged, Device& device, Share share) const;
  void sweepRows(SweepScratch& scratch, int32_t* diverged, Device& device, Share share) const;
  kernel::SettleRows settling(Share share) const;

  Parameter* parameter_;
  const LearningMethod* method_;
  bool isSparse_;
  Decay decay_ = Decay::kInStep;
  int32_t unshrunkBatches_ = 0;  // Under periodic decay.
  UpdateStep step_;
  UpdateState state_;
  DeviceArray<float> mask_;
  DeviceArray<RowClock> clocks_;
};

}  // namespace paddle
