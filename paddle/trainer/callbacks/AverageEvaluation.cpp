#include "paddle/trainer/callbacks/AverageEvaluation.h"

#include <glog/logging.h>

#include "paddle/ops/sequence/CarriedState.h"
#include "paddle/trainer/Trainer.h"

namespace paddle {

void AverageEvaluation::onPassStart(Trainer& trainer) {
  if (!trainer.updater().averages()) return;
  const std::vector<TensorType>& slots = trainer.machine().program().slots;
  if (!machine_ || machine_->program().slots != slots)
    machine_ = trainer.session().compile(slots, trainer.session().machineOptions(Mode::kTest));
  resetCarriedState(machine_->program().plan.graph);
}

void AverageEvaluation::onBatchStart(Trainer& trainer, const Batch& batch) {
  const int period = trainer.options().testing.averagePeriod;
  if (!machine_ || trainer.batch() % period < period - trainer.options().logging.period) return;
  const AveragedValues averaged(trainer.updater());
  const CenterValues center(trainer.localSgd());
  machine_->forward(batch, trainer.batchKey());
}

void AverageEvaluation::onBatchEnd(Trainer& trainer, const BatchEnd& /*end*/) {
  if (!machine_ || !isDue(trainer.batch(), trainer.options().testing.averagePeriod)) return;
  const EvalResults results = takeResults();
  LOG(INFO) << fmt::format(" Averaged parameter: cost={:g} Eval: {}", results.meanCost(),
                           machine_->report(results));
}

void AverageEvaluation::onPassEnd(Trainer& /*trainer*/, const PassEnd& /*end*/) {
  if (machine_) takeResults();  // Discards an unfinished period.
}

void AverageEvaluation::saveState(Trainer& trainer, ResumeState& state, RankState& rank) {
  if (!machine_ || trainer.batch() == 0) return;
  results_ = takeResults();
  *state.mutable_average_scores() = toProto(results_);
  saveCarriedState(*machine_, *rank.mutable_carried_by_average());
}

void AverageEvaluation::loadState(const ResumeState& state, const RankState& rank) {
  results_ = fromProto(state.average_scores());
  resumedState_ = rank.carried_by_average();
}

void AverageEvaluation::onResume(Trainer& /*trainer*/) {
  if (machine_) loadCarriedState(*machine_, resumedState_);
}

EvalResults AverageEvaluation::takeResults() {
  results_ += machine_->takeResults();
  return std::exchange(results_, {});
}

}  // namespace paddle
