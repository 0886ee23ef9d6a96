#pragma once

#include "paddle/trainer/CheckpointWriter.h"
#include "paddle/trainer/callbacks/EarlyStopping.h"
#include "paddle/trainer/callbacks/MetricsLogger.h"

namespace paddle {

/// Decides when to save a checkpoint: after a pass, inside one for --saving_period_by_batches, for
/// a new best pass, and when training is interrupted. It must come after the callbacks that it is
/// given, so that a checkpoint has their state after the same event.
class ModelCheckpoint : public Callback {
 public:
  /// `earlyStopping` may be null.
  ModelCheckpoint(PeriodicTest& test, const EarlyStopping* earlyStopping,
                  const MetricsLogger& metrics)
      : test_(test), earlyStopping_(earlyStopping), metrics_(metrics) {}

  /// Creates and locks the save_dir now. Otherwise that happens when training starts.
  void lockSaveDir(Session& session);

  /// Archives what earlier runs have left in the save_dir, unless this run continues from it.
  void onTrainStart(Trainer& trainer) override;
  void onBatchEnd(Trainer& trainer, const BatchEnd& end) override;
  void onTestStart(Trainer& trainer) override;
  void onTestEnd(Trainer& trainer, const TestEnd& end) override;
  void onPassEnd(Trainer& trainer, const PassEnd& end) override;
  void onTrainEnd(Trainer& trainer) override;
  void onInterrupt(Trainer& trainer) override;
  void onError(Trainer& trainer, const Error& error) override;

  void setup(Trainer& trainer) override;
  void saveState(Trainer& trainer, ResumeState& state, RankState& rank) override;
  void loadState(const ResumeState& state, const RankState& rank) override;

 private:
  bool hasUnsavedSteps(const Trainer& trainer) const;
  void saveFinishedPass(Trainer& trainer);
  void save(Trainer& trainer, const Path& folder);

  PeriodicTest& test_;
  const EarlyStopping* earlyStopping_;
  const MetricsLogger& metrics_;
  std::optional<CheckpointWriter> writer_;
  bool hasArchived_ = false;
  bool isTestingUnsavedPass_ = false;
  int savesInPass_ = 0;
  int64_t savedSteps_ = 0;
};

}  // namespace paddle
