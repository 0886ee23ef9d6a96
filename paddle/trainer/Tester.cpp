#include "paddle/trainer/Tester.h"

#include <cmath>

#include "paddle/cluster/Replicas.h"
#include "paddle/graph/ops/CarriedState.h"
#include "paddle/trainer/Divergence.h"

namespace paddle {

Tester::Tester(Experiment& experiment, Purpose purpose)
    : experiment_(experiment),
      period_(purpose == Purpose::kTestJob ? Period::kPass : Period::kTestWhileTraining),
      source_(experiment.openSource(purpose)),
      machine_(experiment.machineFor(source_, experiment.machineOptions(Mode::kTest))) {}

Scores Tester::run(const std::function<void(int64_t, const Scores&)>& afterBatch) {
  copyLeadersStatistics(experiment_.cluster(), experiment_.config().model_config(),
                        experiment_.parameters());
  const RandomKey key = experiment_.random()["test"];
  source_.startPass(key["order"]);
  forgetCarriedState(machine_->program().plan.graph);
  Scores scores;
  Batch batch;
  for (int64_t number = 1; source_.next(batch); ++number) {
    if (!std::isfinite(machine_->forward(batch, key[number]))) {
      failDiverged(fmt::format("in batch {} of the test", number), *machine_, batch, key[number]);
    }
    scores += machine_->takeScores();
    if (afterBatch) afterBatch(number, scores);
  }
  machine_->program().logSummaries(scores, period_);
  return scores;
}

void failDiverged(const std::string& when, const GradientMachine& machine, const Batch& batch,
                  RandomKey key) {
  const std::string layer = machine.firstNonFiniteLayer(batch, key);
  failDiverged(when, layer.empty() ? "the cost" : "a value in " + layer);
}

}  // namespace paddle
