#pragma once

#include "paddle/base/Files.h"
#include "paddle/optimizer/Averaging.h"
#include "paddle/optimizer/FusedUpdate.h"
#include "paddle/optimizer/GradientNorm.h"
#include "paddle/optimizer/LearningRateSchedule.h"
#include "paddle/optimizer/MultiGpuAllReduce.h"
#include "paddle/proto/ResumeState.pb.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// The optimizer: turns the replicas' gradients into new values, in one fused pass. Each thread
/// takes a range of every dense parameter and a partition of the touched sparse rows. It sums their
/// gradients, clips, steps, decays and averages them while they are in cache. The formulas are in
/// doc/reference/optimizers.md. Clipping by norm reads the gradients once more beforehand.
class SgdThreadUpdater {
 public:
  /// The values must have been loaded or initialized. With `storesRates`, adaptive methods always
  /// leave each element's rate in PARAMETER_LEARNING_RATE.
  SgdThreadUpdater(const OptimizationConfig& config, Parameters& parameters, Workers& workers,
                   bool storesRates = false);

  /// Needed for `max_gradient_norm` if a parameter is sharded. `update` is then collective.
  void setSumOverRanks(const NormClipping::SumOverRanks& sum) {
    if (clipping_) clipping_->setSumOverRanks(sum);
  }

  /// One step, from each replica's gradients of a batch of `batchSize` samples.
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

  /// Applies the weight decay and averaging that lazy updates and periodic decay have left pending.
  void catchUp();

  bool averages() const { return window_.isOn(); }
  /// Catches up, and puts the averaged values, if there are any, in place of the raw ones.
  void apply();
  /// Brings the raw values back, bit for bit.
  void restore();
  bool isApplied() const { return isApplied_; }

  /// The counters, and a list of the arrays that `forEachArray` visits. Together they hold the raw
  /// values and all state. Pending updates stay pending, since catching up would change later
  /// results.
  UpdaterState snapshot() const;
  void forEachArray(
      const std::function<void(const Parameter&, const ParameterOptimizer::Array&)>& visit) const;
  /// Resumes from a snapshot, reading its arrays from `file`. If it was made for other parameters
  /// or another optimizer, this returns false and changes nothing.
  bool resume(const UpdaterState& saved, File& file);
  /// Starts the schedule and the average anew. Momentum and adaptive rates stay.
  void restart(const OptimizationConfig& config);
  /// Replaces the arrays of all parameters but the sparse ones.
  void readDenseArrays(File& file);

 private:
  struct Entry {
    size_t index;                                // In the model's parameters.
    std::vector<ParameterOptimizer> copies;      // One for each GPU, or just one.
    std::optional<MultiGpuAllReduce> allReduce;  // If there are several.

    const Parameter& parameter() const { return copies[0].parameter(); }
  };

  void addEntry(size_t index, Parameter& parameter, const OptimizationConfig& config,
                bool storesRates);
  void startBatch(std::span<const Gradients> gradients, int64_t batchSize, int pass);
  /// Calls `visit(optimizer, number, gradient)` for each entry's copy on the device of `fused`.
  template <class Visit>
  void forEachGradient(std::span<const Gradients> gradients, FusedUpdate& fused,
                       const Visit& visit) const;
  void clipByNorm(std::span<const Gradients> gradients, int64_t batchSize);
  void runFusedUpdate(std::span<const Gradients> gradients, FusedUpdate& fused) const;
  void finishUpdate();
  void advanceAverage();
  void waitForSums() const;
  void catchUp(ParameterOptimizer& optimizer);
  /// Enables the buffer in every parameter, and calls `job(parameter, device, partition)` on its
  /// threads.
  template <class Job>
  void withBuffer(ParameterType type, const Job& job);

  Workers& workers_;
  LearningMethod method_;
  LearningRateSchedule schedule_;
  AverageWindow window_;
  double maxGradientNorm_;  // Per sample.
  std::optional<NormClipping> clipping_;
  std::vector<Entry> entries_;
  std::vector<ParameterOptimizer*> optimizers_;  // All copies of all entries.
  std::vector<FusedUpdate> fusedUpdates_;        // For each WorkerSlot.
  ParameterOptimizer::Batch batch_;
  int64_t samples_ = 0;
  bool isApplied_ = false;
};

/// Replaces the raw values by the averaged ones for its lifetime.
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
