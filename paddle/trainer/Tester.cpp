#include "paddle/trainer/Tester.h"

#include <cmath>

#include "paddle/distributed/DistributedDataParallel.h"
#include "paddle/ops/sequence/CarriedState.h"
#include "paddle/trainer/Divergence.h"

namespace paddle {

Tester::Tester(Session& session, LoaderMode mode)
    : session_(session),
      period_(mode == LoaderMode::kTestJob ? Period::kPass : Period::kTestWhileTraining),
      loader_(session.openDataLoader(mode)),
      machine_(session.machineFor(loader_, session.machineOptions(Mode::kTest))) {}

EvalResults Tester::run(const std::function<void(int64_t, const EvalResults&)>& afterBatch) {
  broadcastStatistics(session_.communicator(), session_.config().model_config(),
                      session_.parameters());
  const RandomKey key = session_.random()["test"];
  loader_.startPass(key["order"]);
  resetCarriedState(machine_->program().plan.graph);
  EvalResults results;
  Batch batch;
  for (int64_t number = 1; loader_.next(batch); ++number) {
    if (!std::isfinite(machine_->forward(batch, key[number]))) {
      failDiverged(fmt::format("in batch {} of the test", number), *machine_, batch, key[number]);
    }
    results += machine_->takeResults();
    if (afterBatch) afterBatch(number, results);
  }
  machine_->program().logSummaries(results, period_);
  return results;
}

}  // namespace paddle
