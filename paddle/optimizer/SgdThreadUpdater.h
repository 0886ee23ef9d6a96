#pragma once

#include "paddle/math/Workers.h"
#include "paddle/optimizer/AverageWindow.h"
#include "paddle/optimizer/ParameterOptimizer.h"
#include "paddle/optimizer/Schedule.h"
#include "paddle/proto/ResumeState.pb.h"
#include "paddle/utils/Files.h"

namespace paddle {

/// Turns the threads' gradients into new values, in one sweep: each thread takes a range of every
/// dense parameter and its share of the touched sparse rows, and does everything to them while
/// they are in cache. The rules are in doc/optimizers.md.
class SgdThreadUpdater {
 public:
  /// The values must have been loaded or drawn. With `keepsRates`, methods that give each element
  /// its own rate always leave it in PARAMETER_LEARNING_RATE.
  SgdThreadUpdater(const OptimizationConfig& config, Parameters& parameters, Workers& workers,
                   bool keepsRates = false);

  /// One batch of `batchSize` samples, given each thread's gradients.
  void update(std::span<const Gradients> gradients, int64_t batchSize, int pass);
  void finishPass();

  /// The first parameter that an update has given a value that is not finite, or null.
  const Parameter* diverged() const;

  /// Pays what lazy rows and periodic decay still owe.
  void catchUp();

  bool averages() const { return window_.isOn(); }
  /// Catches up, and puts the averaged values, if there are any, in place of the raw ones.
  void apply();
  /// Brings the raw values back, bit for bit.
  void restore();

  /// The counters, and a list of the arrays that `writeArrays` writes. Together they hold the raw
  /// values and all state just as it is: a catch-up here would change the numbers.
  UpdaterState snapshot() const;
  void writeArrays(File& file) const;
  /// Goes on from a snapshot, reading its arrays from `file`. If it was made for other parameters
  /// or rules, this returns false and changes nothing.
  bool resume(const UpdaterState& saved, File& file);

 private:
  struct Entry {
    size_t index;  // In the model's parameters.
    ParameterOptimizer optimizer;
  };

  void startBatch(std::span<const Gradients> gradients, int64_t batchSize, int pass);
  void sweep(std::span<const Gradients> gradients, Device& device, Share share);
  void completeShrinks();
  void advanceAverage();
  void catchUp(ParameterOptimizer& optimizer);
  /// Gives every parameter the buffer, and calls `job(parameter, device, share)` on all threads.
  template <class Job>
  void withBuffer(ParameterType type, const Job& job);

  Workers& workers_;
  LearningMethod method_;
  Schedule schedule_;
  AverageWindow window_;
  std::vector<Entry> entries_;
  std::vector<SweepScratch> scratch_;  // For each thread.
  /// For each thread, a flag for each entry.
  std::vector<DeviceArray<int32_t>> diverged_;
  mutable std::vector<int32_t> flags_;  // One of those, on the host.
  ParameterOptimizer::Batch batch_;
  int64_t samples_ = 0;
  bool isApplied_ = false;
};

/// The averaged values stand in for the raw ones for as long as this exists.
class AveragedValues {
 public:
  explicit AveragedValues(SgdThreadUpdater& updater) : updater_(updater) { updater.apply(); }
  ~AveragedValues() { updater_.restore(); }
  AveragedValues(const AveragedValues&) = delete;
  AveragedValues& operator=(const AveragedValues&) = delete;

 private:
  SgdThreadUpdater& updater_;
};

}  // namespace paddle
