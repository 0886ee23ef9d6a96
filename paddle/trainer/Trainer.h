#pragma once

#include "paddle/distributed/LocalSgd.h"
#include "paddle/optimizer/SgdThreadUpdater.h"
#include "paddle/trainer/Tester.h"
#include "paddle/trainer/callbacks/Callback.h"

namespace paddle {

/// The training loop. `fit` runs all of it, and a caller with a loop of its own takes the same
/// steps one by one:
///
///     trainer.start();
///     for each pass:
///       trainer.startPass();
///       for each batch: trainer.trainBatch(batch);  // Its own, or from `nextBatch`.
///       trainer.finishPass();
///     trainer.finish();
///
/// Logging, testing, checkpoints and early stopping are callbacks; see callbacks/.
class Trainer {
 public:
  /// Opens the config's training data, compiles the model for it, and initializes the parameters.
  /// Resumes if the session continues a run.
  Trainer(Session& session, Callbacks callbacks);

  /// For a caller that has initialized the parameters, and calls `setMachine` before the first
  /// batch. The config need not have training data. Only --resume restores the optimizer's state.
  struct CallerOwnsModel {};
  Trainer(Session& session, Callbacks callbacks, CallerOwnsModel);

  /// Trains until `isFinished`. On a signal it finishes the batch, and throws Interrupted.
  void fit();
  /// One pass over the config's training data.
  void trainOnePass();

  // ---- Steps

  void start();
  void startPass();
  /// Reads from the config's training data. Returns false at the end of the pass.
  bool nextBatch(Batch& batch);
  /// `forwardBackward` and then `update`, unless the batch is skipped: see `isSkipping`.
  void trainBatch(const Batch& batch);
  void forwardBackward(const Batch& batch);
  void update(const Batch& batch);
  void finishPass();
  void finish();

  /// Evaluates the averaged parameters on the tester's data.
  EvalResults test(Tester& tester);
  /// Tells the callbacks the result of `test`, or of a test that the caller has run.
  void reportTest(const TestEnd& end);
  /// Tells the callbacks of an error that has ended training.
  void reportError(const Error& error);

  /// The machine for the next batch. It must be in training mode, and outlive its use here.
  void setMachine(GradientMachine& machine);
  /// Makes `nextBatch` read the current pass from its beginning.
  void rewind() { isReading_ = false; }
  /// Numbers the next batch 1 again, as --job=time does after its warm-up.
  void resetBatchCount() { batch_ = 0; }

  // ---- Progress

  int pass() const { return pass_; }
  /// One past the last pass to train.
  int64_t endPass() const { return endPass_; }
  /// The batches trained in this pass.
  int64_t batch() const { return batch_; }
  /// The updates made by this trainer, without those of a run that it resumes.
  int64_t steps() const { return steps_; }
  bool isInPass() const { return isInPass_; }
  /// Whether `trainBatch` will skip the next batch. A run that resumes inside a pass is given that
  /// pass from its beginning, and skips the batches that were trained before the checkpoint.
  bool isSkipping() const { return batchesToSkip_ > 0; }
  /// Whether the last pass is done, or a callback asks to stop early.
  bool isFinished() const;
  /// Of this pass, up to the end of its last log period.
  Metrics passMetrics() const { return {passResults_, *machine_}; }
  /// The samples of this pass that were trained before the run was resumed.
  int64_t resumedSamples() const { return resumedSamples_; }
  /// Seeds the random layers in the next batch.
  RandomKey batchKey() const { return session_.random()["batch"][pass_][batch_]; }

  // ---- For callbacks

  Session& session() { return session_; }
  const Options& options() const { return session_.options(); }
  /// Null if the config has no training data.
  DataLoader* loader() { return loader_ ? &*loader_ : nullptr; }
  GradientMachine& machine() { return *machine_; }
  SgdThreadUpdater& updater() { return *updater_; }
  /// Null unless num_batches_per_send_parameter is above 1.
  LocalSgd* localSgd() { return localSgd_.get(); }

  /// Waits for the devices, and fails if the cost or a parameter has become NaN or infinite.
  void requireFinite();
  /// The state of the loop and of all callbacks, for a checkpoint. All ranks must call it.
  ResumeState saveState();

 private:
  template <class Hook, class... Arguments>
  void notify(Hook hook, const Arguments&... arguments) {
    for (const auto& callback : callbacks_) ((*callback).*hook)(*this, arguments...);
  }

  void makeUpdater();
  /// Moves the machine's cost into `unreportedCost_`. Returns whether it is finite.
  bool collectCost();
  EvalResults takePeriodResults();

  // In TrainerState.cpp.
  void loadState(const Checkpoint& checkpoint);
  void skipBatch(const Batch& batch);
  void finishSkipping();

  Session& session_;
  Callbacks callbacks_;
  std::optional<DataLoader> loader_;
  std::unique_ptr<GradientMachine> ownMachine_;
  GradientMachine* machine_ = nullptr;
  std::optional<SgdThreadUpdater> updater_;
  std::unique_ptr<LocalSgd> localSgd_;

  int pass_ = session_.start().pass;
  int64_t endPass_ = options().numPasses < 0 ? std::numeric_limits<int>::max()
                                             : int64_t{options().startPass} + options().numPasses;
  int64_t batch_ = 0;
  int64_t steps_ = 0;
  bool isInPass_ = false;
  bool isReading_ = false;  // The loader has started this pass.

  EvalResults passResults_;    // Up to the end of the last log period.
  EvalResults periodResults_;  // Since then, without what the machine still holds.
  double unreportedCost_ = 0;

  bool isResumed_ = false;
  int64_t resumedSamples_ = 0;
  int64_t batchesToSkip_ = 0;
  int64_t skippedSamples_ = 0;
};

}  // namespace paddle
