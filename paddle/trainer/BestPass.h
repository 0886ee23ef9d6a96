#pragma once

#include "paddle/machine/GradientMachine.h"
#include "paddle/proto/ResumeState.pb.h"
#include "paddle/trainer/Options.h"

namespace paddle {

/// Follows one measure from each pass's test to the next: which pass is the best so far, and
/// whether it is time to give up on a better one.
class BestPass {
 public:
  /// Refuses a monitor that is none of the test's `measures`.
  BestPass(const Options::Stopping& options, const MetricValues& measures);

  /// Returns whether this pass is now the best.
  bool judge(int pass, const MetricValues& measures);
  /// Not while the monitored metric has been NaN in every pass.
  bool hasBest() const;
  bool isOutOfPatience(int finishedPass) const;

  /// Such as "pass 3, where cost is 0.25". Empty before the first test.
  std::string describe() const;

  const SavedBestPass& state() const { return best_; }
  /// What was saved for another monitor is ignored, with a warning.
  void resume(const SavedBestPass& saved);

 private:
  Options::Stopping options_;
  size_t index_ = 0;  // Among the measures.
  std::string name_;
  bool wantsHigh_ = false;
  SavedBestPass best_;
};

/// Nothing, unless the options ask for one. `tester` is null if there is no test data.
std::optional<BestPass> bestPassFor(const Options& options, const GradientMachine* tester);

}  // namespace paddle
