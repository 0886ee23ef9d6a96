#include "paddle/trainer/BestPass.h"

#include <fmt/ranges.h>
#include <glog/logging.h>

#include <cmath>

#include "paddle/base/Error.h"

namespace paddle {

BestPass::BestPass(const Options::Stopping& options, const MetricValues& measures)
    : options_(options), name_(options.monitor) {
  MetricValue::Goal goal = MetricValue::kUnknown;
  if (name_.ends_with(":min") || name_.ends_with(":max")) {
    goal = name_.ends_with(":min") ? MetricValue::kMinimize : MetricValue::kMaximize;
    name_.erase(name_.rfind(':'));
  }
  std::vector<std::string> names(measures.size());
  std::ranges::transform(measures, names.begin(), &MetricValue::name);
  index_ = std::ranges::find(names, name_) - names.begin();
  if (index_ == names.size())
    fail("--monitor={}: this model's test measures only {}", name_, fmt::join(names, ", "));

  if (goal == MetricValue::kUnknown) goal = measures[index_].goal;
  if (goal == MetricValue::kUnknown)
    fail("--monitor={0} does not say which way is better; give {0}:min or {0}:max", name_);
  wantsHigh_ = goal == MetricValue::kMaximize;
  best_.set_monitor(name_ + (wantsHigh_ ? ":max" : ":min"));
}

bool BestPass::hasBest() const { return best_.has_pass() && !std::isnan(best_.value()); }

bool BestPass::judge(int pass, const MetricValues& measures) {
  const double value = measures.at(index_).value;
  const double gain = wantsHigh_ ? value - best_.value() : best_.value() - value;
  const bool isBest = !std::isnan(value) && (!hasBest() || gain > options_.minDelta);
  LOG_IF(WARNING, std::isnan(value))
      << name_ << " is undefined on the test data, so pass " << pass << " cannot be the best";
  // Patience counts from the first pass, even if that has no value.
  if (isBest || !best_.has_pass()) {
    best_.set_pass(pass);
    best_.set_value(value);
  }
  return isBest;
}

bool BestPass::isOutOfPatience(int finishedPass) const {
  return options_.patience > 0 && best_.has_pass() &&
         finishedPass - best_.pass() >= options_.patience;
}

std::string BestPass::describe() const {
  if (!hasBest()) return "";
  return fmt::format("pass {}, where {} is {:g}", best_.pass(), name_, best_.value());
}

void BestPass::resume(const SavedBestPass& saved) {
  if (saved.monitor() == best_.monitor()) {
    best_ = saved;
  } else {
    LOG(WARNING) << "The passes so far were not judged by " << best_.monitor()
                 << ", so the best is chosen among those to come";
  }
}

std::optional<BestPass> bestPassFor(const Options& options, const GradientMachine* tester) {
  if (!options.stopping.keepBest && options.stopping.patience == 0) return std::nullopt;
  if (!tester)
    fail("--patience, --keep_best and --monitor need test data, and {} has none", options.config);
  return BestPass(options.stopping, tester->program().metrics({}));
}

}  // namespace paddle
