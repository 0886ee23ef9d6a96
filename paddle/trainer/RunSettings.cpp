#include "paddle/trainer/RunSettings.h"

namespace paddle {

void applyRunSettings(const RunSettings& run, Options& options) {
  const auto lacks = [&](const char* flag) { return !options.givenFlags.contains(flag); };
  if (run.has_num_passes() && lacks("num_passes")) options.numPasses = run.num_passes();

  Options::Saving& saving = options.saving;
  if (run.has_saving_period() && lacks("saving_period")) saving.period = run.saving_period();
  if (run.has_keep_last() && lacks("keep_last") && !saving.onlyOne)
    saving.keepLast = run.keep_last();

  Options::Stopping& stopping = options.stopping;
  if (run.has_patience() && lacks("patience")) stopping.patience = run.patience();
  if (run.has_monitor() && lacks("monitor")) stopping.monitor = run.monitor();
  if (run.has_min_delta() && lacks("min_delta")) stopping.minDelta = run.min_delta();
  if (lacks("keep_best")) {
    const bool judgesPasses = run.patience() > 0 || run.has_monitor() || run.has_min_delta();
    stopping.keepBest = run.has_keep_best() ? run.keep_best() : stopping.keepBest || judgesPasses;
  }
}

}  // namespace paddle
