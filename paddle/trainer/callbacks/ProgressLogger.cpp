#include "paddle/trainer/callbacks/ProgressLogger.h"

#include <glog/logging.h>

#include <cstdio>

#include "paddle/trainer/Trainer.h"

namespace paddle {

void ProgressLogger::onBatchEnd(Trainer& trainer, const BatchEnd& end) {
  const Options::Logging& options = trainer.options().logging;
  if (!end.logPeriod) {
    if (!isDue(trainer.batch(), options.dotPeriod)) return;
    std::fputc('.', stderr);
    hasDots_ = true;
    return;
  }
  if (!options.batchLines) return;

  hasDots_ = options.dotPeriod > 0;
  endDots();
  const Metrics pass = trainer.passMetrics();
  const Metrics& period = *end.logPeriod;
  period.machine.program().logSummaries(period.results, Period::kLogPeriod);
  LOG(INFO) << fmt::format(
      " Batch={} samples={} AvgCost={:g} CurrentCost={:g} Eval: {} CurrentEval: {}",
      trainer.batch(), pass.results.samples, pass.results.meanCost(), period.results.meanCost(),
      pass.text(), period.text());
}

void ProgressLogger::onPassEnd(Trainer& /*trainer*/, const PassEnd& end) {
  const EvalResults& results = end.metrics.results;
  end.metrics.machine.program().logSummaries(results, Period::kPass);
  LOG(INFO) << fmt::format(" Pass={} Batch={} samples={} AvgCost={:g} Eval: {}", end.pass,
                           end.batches, results.samples, results.meanCost(), end.metrics.text());
  hasDots_ = false;
}

void ProgressLogger::onTestEnd(Trainer& /*trainer*/, const TestEnd& end) {
  const EvalResults& results = end.metrics.results;
  LOG(INFO) << fmt::format(" Test samples={} cost={:g} Eval: {}", results.samples,
                           results.meanCost(), end.metrics.text());
}

void ProgressLogger::endDots() {
  if (std::exchange(hasDots_, false)) std::fputc('\n', stderr);
}

}  // namespace paddle
