#pragma once

#include "paddle/trainer/Options.h"
#include "paddle/trainer/callbacks/PeriodicTest.h"

namespace paddle {

/// The metric that --monitor names.
struct MonitoredMetric {
  /// Fails unless `testMachine` has the metric. It is null if the config has no test data.
  static MonitoredMetric find(const Options& options, const GradientMachine* testMachine);

  std::string name;
  size_t index = 0;  // In Metrics::values.
  bool isMaximized = false;
};

/// Tracks the best pass by one metric of the test after each pass, and stops training once
/// --patience passes have brought no better one.
class EarlyStopping : public Callback {
 public:
  explicit EarlyStopping(const PeriodicTest& test) : test_(test) {}

  void setup(Trainer& trainer) override;
  void onTestEnd(Trainer& trainer, const TestEnd& end) override;
  void onTrainEnd(Trainer& trainer) override;
  bool shouldStop(const Trainer& trainer) const override;

  void saveState(Trainer& trainer, ResumeState& state, RankState& rank) override;
  /// A best pass that was chosen by another metric is ignored, with a warning.
  void loadState(const ResumeState& state, const RankState& rank) override;

  /// Nothing before the first test, or while the metric has been NaN in every pass.
  std::optional<SavedBestPass> best() const;
  /// Whether the last pass to be tested is the best so far.
  bool hasImproved() const { return hasImproved_; }

 private:
  const PeriodicTest& test_;
  MonitoredMetric metric_;
  SavedBestPass best_;
  bool hasImproved_ = false;
};

}  // namespace paddle
