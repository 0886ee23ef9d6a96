#pragma once

#include "paddle/trainer/Checkpoint.h"
#include "paddle/trainer/Progress.h"
#include "paddle/trainer/Tester.h"

namespace paddle {

/// The pass loop: batches, progress lines, tests and saves, in v1's order.
class Trainer {
 public:
  struct PassResult {
    Scores training;
    std::optional<Scores> test;
  };

  /// Opens the data, compiles the model, and loads or draws the parameters.
  explicit Trainer(Experiment& experiment);

  /// --job=train. If it is told to stop, it finishes the batch, saves, and throws Interrupted.
  void train();
  PassResult trainOnePass();

  /// One step with its progress lines, and no test or save.
  void trainOnBatch(const Batch& batch);
  /// Numbers the next batch 1 again, as --job=time does after warming up.
  void restartBatchCount() { batchesDone_ = 0; }

  Source& source() { return source_; }
  GradientMachine& machine() { return *machine_; }
  SgdThreadUpdater& updater() { return updater_; }

 private:
  void resumeFrom(const Path& folder);
  void warnOfSurprises(int64_t endPass) const;
  void startPass();
  void requireFinite();
  void finishPass();
  void scoreAverageIfDue(const Batch& batch);
  void afterBatch();
  std::optional<Scores> test();
  void save(const Path& folder);
  void saveAndExplainStop();
  RandomKey batchKey() const;

  Experiment& experiment_;
  const Options& options_;
  Cluster cluster_;
  Source source_;
  std::unique_ptr<GradientMachine> machine_;
  std::unique_ptr<Tester> tester_;                   // Null without test data.
  std::unique_ptr<GradientMachine> averageMachine_;  // For --average_test_period.
  StartingPoint start_;
  SgdThreadUpdater updater_;
  std::unique_ptr<LocalSteps> localSteps_;  // For num_batches_per_send_parameter.
  Progress progress_;

  int64_t runStarted_;
  int pass_;
  int64_t batchesDone_ = 0;  // In this pass.
  int64_t samplesDone_ = 0;  // In those, if this run skips them.
  int savesInPass_ = 0;
  bool hasUnsavedWork_ = false;
  bool saves_;
};

}  // namespace paddle
