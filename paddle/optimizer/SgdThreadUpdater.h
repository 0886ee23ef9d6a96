#pragma once

#include "paddle/base/Files.h"
#include "paddle/optimizer/AverageWindow.h"
#include "paddle/optimizer/FusedUpdate.h"
#include "paddle/optimizer/GradientExchange.h"
#include "paddle/optimizer/LearningRateSchedule.h"
#include "paddle/proto/ResumeState.pb.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// Turns the threads' gradients into new values, in one sweep: each thread takes a range of every
/// dense parameter and its share of the touched sparse rows, and does everything to them while
/// they are in cache. The rules are in doc/reference/optimizers.md.
class SgdThreadUpdater {
 public:
  /// The values must have been loaded or drawn. With `storesRates`, methods that give each element
  /// its own rate always leave it in PARAMETER_LEARNING_RATE.
  SgdThreadUpdater(const OptimizationConfig& config, Parameters& parameters, Workers& workers,
                   bool storesRates = false);

  /// One batch of `batchSize` samples, given each thread's gradients.
  void update(std::span<const Gradients> gradients, int64_t batchSize, int pass);
  void finishPass();

  struct Divergence {
    const Parameter* parameter;
    int64_t batchesAgo;

    /// What is not finite, such as "a value of parameter 'w'".
    std::string what() const;
  };
  /// Waits for the devices. The first parameter, if any, whose values or state stopped being
  /// finite.
  std::optional<Divergence> divergence();

  /// Pays what lazy rows and periodic decay still owe.
  void catchUp();

  bool averages() const { return window_.isOn(); }
  /// Catches up, and puts the averaged values, if there are any, in place of the raw ones.
  void apply();
  /// Brings the raw values back, bit for bit.
  void restore();
  bool isApplied() const { return isApplied_; }

  /// The counters, and a list of the arrays that `forEachArray` visits. Together they hold the raw
  /// values and all state just as it is: a catch-up here would change the numbers.
  UpdaterState snapshot() const;
  void forEachArray(
      const std::function<void(const Parameter&, const ParameterOptimizer::Array&)>& visit) const;
  /// Goes on from a snapshot, reading its arrays from `file`. If it was made for other parameters
  /// or rules, this returns false and changes nothing.
  bool resume(const UpdaterState& saved, File& file);
  /// Replaces the arrays of all parameters but the sparse ones.
  void readDenseArrays(File& file);

 private:
  struct Entry {
    size_t index;                              // In the model's parameters.
    std::vector<ParameterOptimizer> copies;    // One for each GPU, or just one.
    std::optional<GradientExchange> exchange;  // If there are several.

    const Parameter& parameter() const { return copies[0].parameter(); }
  };

  void addEntry(size_t index, Parameter& parameter, const OptimizationConfig& config,
                bool storesRates);
  void startBatch(std::span<const Gradients> gradients, int64_t batchSize, int pass);
  void sweep(std::span<const Gradients> gradients, FusedUpdate& own) const;
  void finishSweep();
  void advanceAverage();
  void awaitSums() const;
  void catchUp(ParameterOptimizer& optimizer);
  /// Gives every parameter the buffer, and calls `job(parameter, device, share)` on its threads.
  template <class Job>
  void withBuffer(ParameterType type, const Job& job);

  Workers& workers_;
  LearningMethod method_;
  LearningRateSchedule schedule_;
  AverageWindow window_;
  std::vector<Entry> entries_;
  std::vector<ParameterOptimizer*> optimizers_;  // All copies of all entries.
  std::vector<FusedUpdate> sweeps_;              // For each of the workers' seats.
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
