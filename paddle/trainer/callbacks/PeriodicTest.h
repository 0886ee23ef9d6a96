#pragma once

#include "paddle/trainer/Tester.h"
#include "paddle/trainer/callbacks/Callback.h"

namespace paddle {

/// Validation: tests on the config's test data, if it has any, after each pass and after every
/// --test_period batches. A test that a signal interrupts stays pending, and a resumed run makes it
/// up.
class PeriodicTest : public Callback {
 public:
  void setup(Trainer& trainer) override;
  void onBatchEnd(Trainer& trainer, const BatchEnd& end) override;
  void onPassEnd(Trainer& trainer, const PassEnd& end) override;

  void saveState(Trainer& trainer, ResumeState& state, RankState& rank) override;
  void loadState(const ResumeState& state, const RankState& rank) override;
  void onResume(Trainer& trainer) override;

  /// Tests now.
  void run(Trainer& trainer);
  bool hasPendingTest() const { return pendingTests_ > 0; }
  /// Null without test data.
  const GradientMachine* machine() const { return tester_ ? &tester_->machine() : nullptr; }

 private:
  std::unique_ptr<Tester> tester_;
  int pendingTests_ = 0;  // Started since the last batch, and not finished.
};

}  // namespace paddle
