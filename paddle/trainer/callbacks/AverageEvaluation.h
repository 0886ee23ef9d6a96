#pragma once

#include "paddle/trainer/TrainerState.h"
#include "paddle/trainer/callbacks/Callback.h"

namespace paddle {

/// --average_test_period: evaluates the averaged parameters on training data. Of each such period,
/// the last log_period batches are evaluated, each before it is trained on.
class AverageEvaluation : public Callback {
 public:
  void onPassStart(Trainer& trainer) override;
  void onBatchStart(Trainer& trainer, const Batch& batch) override;
  void onBatchEnd(Trainer& trainer, const BatchEnd& end) override;
  void onPassEnd(Trainer& trainer, const PassEnd& end) override;

  void saveState(Trainer& trainer, ResumeState& state, RankState& rank) override;
  void loadState(const ResumeState& state, const RankState& rank) override;
  void onResume(Trainer& trainer) override;

 private:
  EvalResults takeResults();

  std::unique_ptr<GradientMachine> machine_;  // In test mode. Null if nothing is averaged.
  EvalResults results_;                       // Of the period, without what the machine holds.
  SavedCarriedState resumedState_;
};

}  // namespace paddle
