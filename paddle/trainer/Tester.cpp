#include "paddle/trainer/Tester.h"

#include <cmath>

#include "paddle/distributed/DistributedDataParallel.h"
#include "paddle/ops/sequence/CarriedState.h"
#include "paddle/trainer/Divergence.h"

namespace paddle {

Tester::Tester(Session& session, LoaderMode purpose)
    : session_(session),
      period_(purpose == LoaderMode::kTestJob ? Period::kPass : Period::kTestWhileTraining),
      source_(session.openDataLoader(purpose)),
      machine_(session.machineFor(source_, session.machineOptions(Mode::kTest))) {}

EvalResults Tester::run(const std::function<void(int64_t, const EvalResults&)>& afterBatch) {
  broadcastStatistics(session_.communicator(), session_.config().model_config(),
                      session_.parameters());
  const RandomKey key = session_.random()["test"];
  source_.startPass(key["order"]);
  resetCarriedState(machine_->program().plan.graph);
  EvalResults scores;
  Batch batch;
  for (int64_t number = 1; source_.next(batch); ++number) {
    if (!std::isfinite(machine_->forward(batch, key[number]))) {
      failDiverged(fmt::format("in batch {} of the test", number), *machine_, batch, key[number]);
    }
    scores += machine_->takeResults();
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
