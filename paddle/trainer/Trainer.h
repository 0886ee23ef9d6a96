#pragma once

#include "paddle/trainer/BestPass.h"
#include "paddle/trainer/Progress.h"
#include "paddle/trainer/Saver.h"
#include "paddle/trainer/Tester.h"
#include "paddle/trainer/watch/MetricsLog.h"
#include "paddle/trainer/watch/ProgressBar.h"

namespace paddle {

/// The pass loop: batches, progress lines, tests and saves, in v1's order.
class Trainer {
 public:
  struct PassResult {
    EvalResults training;
    std::optional<EvalResults> test;
  };

  /// Opens the data, compiles the model, and loads or draws the parameters.
  explicit Trainer(Session& session);

  /// --job=train. If it is told to stop, it finishes the batch, saves, and throws Interrupted.
  void train();
  PassResult trainOnePass();

  /// One step with its progress lines, and no test or save.
  void trainOnBatch(const Batch& batch);
  /// Numbers the next batch 1 again, as --job=time does after warming up.
  void restartBatchCount() { batchesDone_ = 0; }

  DataLoader& source() { return source_; }
  GradientMachine& machine() { return *machine_; }
  SgdThreadUpdater& updater() { return updater_; }

 private:
  void takeOverSaveDir();
  void startPass();
  bool costIsFinite();
  void requireFinite();
  std::optional<EvalResults> finishPass();
  std::optional<EvalResults> judgePass(int finished);
  void savePass(int finished);
  bool isOutOfPatience() const { return best_ && best_->isOutOfPatience(pass_ - 1); }
  bool isFinished() const { return pass_ >= endPass_ || isOutOfPatience(); }
  void scoreAverageIfDue(const Batch& batch);
  EvalResults takeAverageScores();
  void afterBatch();
  std::optional<EvalResults> test(MetricsLog::Moment at);
  void save(const Path& folder);
  void writeCheckpoint(const Path& folder);
  void reportBest() const;
  void saveAndExplainStop();
  RandomKey batchKey() const;

  // In TrainerSnapshot.cpp.
  ResumeState snapshot();
  void resumeFrom(const Checkpoint& checkpoint);
  void resumeInsidePass();
  int64_t samplesDone() const;

  Session& session_;
  const Options& options_;
  Communicator communicator_;
  std::optional<Saver> saver_;  // For --job=train.
  DataLoader source_;
  std::unique_ptr<GradientMachine> machine_;
  std::unique_ptr<Tester> tester_;                   // Null without test data.
  std::unique_ptr<GradientMachine> averageMachine_;  // For --average_test_period.
  EvalResults averageScores_;                        // Those that it no longer holds.
  int pass_;
  SgdThreadUpdater updater_;
  std::unique_ptr<LocalSgd> localSgd_;  // For num_batches_per_send_parameter.
  Progress progress_;
  ProgressBar bar_;
  std::optional<BestPass> best_;
  std::optional<MetricsLog> metrics_;

  int64_t endPass_;
  int64_t batchesDone_ = 0;  // In this pass.
  int savesInPass_ = 0;
  int owedTests_ = 0;  // Due since the last batch, and not finished.
  bool hasTrained_ = false;
  bool hasUnsavedWork_ = false;
};

}  // namespace paddle
