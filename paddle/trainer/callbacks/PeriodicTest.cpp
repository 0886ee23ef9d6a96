#include "paddle/trainer/callbacks/PeriodicTest.h"

#include <glog/logging.h>

#include "paddle/base/Interrupt.h"
#include "paddle/trainer/Trainer.h"

namespace paddle {

void PeriodicTest::setup(Trainer& trainer) {
  if (trainer.session().config().has_test_data_config())
    tester_ = std::make_unique<Tester>(trainer.session(), LoaderMode::kTestWhileTraining);
}

void PeriodicTest::onBatchEnd(Trainer& trainer, const BatchEnd& /*end*/) {
  if (isDue(trainer.batch(), trainer.options().testing.period)) run(trainer);
}

void PeriodicTest::onPassEnd(Trainer& trainer, const PassEnd& /*end*/) {
  pendingTests_ = 0;
  run(trainer);
}

void PeriodicTest::saveState(Trainer& /*trainer*/, ResumeState& state, RankState& rank) {
  state.set_owed_tests(pendingTests_);
  if (tester_) rank.set_test_random_state(tester_->loader().readerState());
}

void PeriodicTest::loadState(const ResumeState& state, const RankState& rank) {
  pendingTests_ = state.owed_tests();
  if (tester_) tester_->loader().setReaderState(rank.test_random_state());
}

void PeriodicTest::onResume(Trainer& trainer) {
  for (int tests = std::exchange(pendingTests_, 0); tests > 0; --tests) run(trainer);
}

void PeriodicTest::run(Trainer& trainer) {
  if (!tester_) return;
  ++pendingTests_;
  EvalResults results;
  try {
    results = trainer.test(*tester_);
  } catch (const Interrupted&) {
    // Only the test is given up. The other callbacks still run, as they would without the signal,
    // and training stops at the next batch.
    return;
  }
  const std::string& data = tester_->loader().name();
  if (results.samples == 0 && trainer.options().stopping.tracksBestPass()) {
    throw CollectiveError(
        fmt::format("there are no test samples in {} to find the best pass by", data));
  }
  --pendingTests_;
  if (results.samples == 0) {
    LOG(WARNING) << "There are no test samples in " << data;
    return;
  }
  trainer.reportTest({.metrics = {results, tester_->machine()}, .endsPass = trainer.batch() == 0});
}

}  // namespace paddle
