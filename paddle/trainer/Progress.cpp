#include "paddle/trainer/Progress.h"

#include <glog/logging.h>

#include <cstdio>

namespace paddle {

SavedEvalResults packScores(const EvalResults& scores) {
  SavedEvalResults saved;
  saved.set_cost(scores.cost);
  saved.set_samples(scores.samples);
  for (const MetricState& tally : scores.metricStates) {
    SavedEvalResults::MetricState& packed = *saved.add_tallies();
    const std::vector<double> records = tally.records();
    packed.mutable_sums()->Add(tally.sums().begin(), tally.sums().end());
    packed.mutable_records()->Add(records.begin(), records.end());
  }
  return saved;
}

EvalResults unpackScores(const SavedEvalResults& saved) {
  EvalResults scores{.cost = saved.cost(), .samples = saved.samples()};
  const auto spanOf = [](const auto& numbers) { return std::span(numbers.data(), numbers.size()); };
  for (const SavedEvalResults::MetricState& tally : saved.tallies())
    scores.metricStates.emplace_back(spanOf(tally.sums()), spanOf(tally.records()));
  return scores;
}

EvalResults Progress::takeRecent() {
  recent_ += machine_.takeResults();
  return std::exchange(recent_, {});
}

std::optional<EvalResults> Progress::afterBatch(int64_t batch) {
  if (isDue(batch, options_.logPeriod)) {
    const EvalResults current = takeRecent();
    logged_ += current;
    if (options_.logsBatches) logBatches(batch, current);
    return current;
  }
  if (isDue(batch, options_.dotPeriod)) {
    std::fputc('.', stderr);
    hasDots_ = true;
  }
  return std::nullopt;
}

void Progress::logBatches(int64_t batch, const EvalResults& current) {
  hasDots_ = options_.dotPeriod > 0;
  endDots();
  machine_.program().logSummaries(current, Period::kLogPeriod);
  LOG(INFO) << fmt::format(
      " Batch={} samples={} AvgCost={:g} CurrentCost={:g} Eval: {} CurrentEval: {}", batch,
      logged_.samples, logged_.meanCost(), current.meanCost(), machine_.report(logged_),
      machine_.report(current));
}

EvalResults Progress::afterPass(int pass, int64_t batches) {
  logged_ += takeRecent();
  machine_.program().logSummaries(logged_, Period::kPass);
  LOG(INFO) << fmt::format(" Pass={} Batch={} samples={} AvgCost={:g} Eval: {}", pass, batches,
                           logged_.samples, logged_.meanCost(), machine_.report(logged_));
  hasDots_ = false;
  return std::exchange(logged_, {});
}

void Progress::endDots() {
  if (std::exchange(hasDots_, false)) std::fputc('\n', stderr);
}

void Progress::save(ResumeState& state) {
  recent_ = takeRecent();
  *state.mutable_logged_scores() = packScores(logged_);
  *state.mutable_recent_scores() = packScores(recent_);
}

void Progress::resume(const ResumeState& state) {
  logged_ = unpackScores(state.logged_scores());
  recent_ = unpackScores(state.recent_scores());
}

}  // namespace paddle
