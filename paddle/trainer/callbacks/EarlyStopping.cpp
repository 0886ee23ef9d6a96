#include "paddle/trainer/callbacks/EarlyStopping.h"

#include <fmt/ranges.h>
#include <glog/logging.h>

#include <cmath>

#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/trainer/Trainer.h"

namespace paddle {

MonitoredMetric MonitoredMetric::find(const Options& options, const GradientMachine* testMachine) {
  if (!testMachine)
    fail("--patience, --keep_best and --monitor need test data, and {} has none", options.config);
  std::string name = options.stopping.monitor;
  MetricValue::Goal goal = MetricValue::kUnknown;
  if (name.ends_with(":min") || name.ends_with(":max")) {
    goal = name.ends_with(":min") ? MetricValue::kMinimize : MetricValue::kMaximize;
    name.erase(name.rfind(':'));
  }
  const MetricValues metrics = testMachine->program().metrics({});
  std::vector<std::string> names(metrics.size());
  std::ranges::transform(metrics, names.begin(), &MetricValue::name);
  const size_t index = std::ranges::find(names, name) - names.begin();
  if (index == names.size())
    fail("--monitor={}: this model's test measures only {}", name, fmt::join(names, ", "));

  if (goal == MetricValue::kUnknown) goal = metrics[index].goal;
  if (goal == MetricValue::kUnknown)
    fail("--monitor={0} does not say which way is better; give {0}:min or {0}:max", name);
  return {.name = name, .index = index, .isMaximized = goal == MetricValue::kMaximize};
}

void EarlyStopping::setup(Trainer& trainer) {
  metric_ = MonitoredMetric::find(trainer.options(), test_.machine());
  best_.set_monitor(metric_.name + (metric_.isMaximized ? ":max" : ":min"));
}

void EarlyStopping::onTestEnd(Trainer& trainer, const TestEnd& end) {
  if (!end.endsPass) return;
  const int pass = trainer.pass() - 1;
  const double value = end.metrics.values().at(metric_.index).value;
  const double gain = metric_.isMaximized ? value - best_.value() : best_.value() - value;
  hasImproved_ = !std::isnan(value) && (!best() || gain > trainer.options().stopping.minDelta);
  LOG_IF(WARNING, std::isnan(value)) << metric_.name << " is undefined on the test data, so pass "
                                     << pass << " cannot be the best";
  // Patience counts from the first pass, even if its metric is NaN.
  if (hasImproved_ || !best_.has_pass()) {
    best_.set_pass(pass);
    best_.set_value(value);
  }
}

void EarlyStopping::onTrainEnd(Trainer& trainer) {
  const Options& options = trainer.options();
  if (!options.communicator.isRoot()) return;
  LOG_IF(INFO, shouldStop(trainer)) << "Stopping early after pass " << trainer.pass() - 1
                                    << ", by --patience=" << options.stopping.patience;
  if (!best()) return;
  const Path folder = bestFolder(options.saving.dir);
  const bool isSaved = options.stopping.keepBest && exists(folder);
  LOG(INFO) << fmt::format("The best is pass {}, where {} is {:g}", best_.pass(), metric_.name,
                           best_.value())
            << (isSaved ? ". It is in " + folder.string() : "");
}

bool EarlyStopping::shouldStop(const Trainer& trainer) const {
  const int patience = trainer.options().stopping.patience;
  return patience > 0 && best_.has_pass() && trainer.pass() - 1 - best_.pass() >= patience;
}

void EarlyStopping::saveState(Trainer& /*trainer*/, ResumeState& state, RankState& /*rank*/) {
  *state.mutable_best() = best_;
}

void EarlyStopping::loadState(const ResumeState& state, const RankState& /*rank*/) {
  if (state.best().monitor() == best_.monitor()) {
    best_ = state.best();
  } else {
    LOG(WARNING) << "The passes so far were not judged by " << best_.monitor()
                 << ", so the best is chosen among those to come";
  }
}

std::optional<SavedBestPass> EarlyStopping::best() const {
  if (!best_.has_pass() || std::isnan(best_.value())) return std::nullopt;
  return best_;
}

}  // namespace paddle
