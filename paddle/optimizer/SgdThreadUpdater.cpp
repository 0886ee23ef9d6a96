#include "paddle/optimizer/SgdThreadUpdater.h"

#include <glog/logging.h>

#include "paddle/optimizer/Averaging.h"

namespace paddle {
namespace {

void checkSettings(const OptimizationConfig& config) {
  if (config.algorithm() != "sgd" && config.algorithm() != "async_sgd") {
    fail("algorithm '{}' is not supported; it must be sgd or async_sgd", config.algorithm());
  }
  if (config.num_batches_per_send_parameter() != 1) {
    fail("num_batches_per_send_parameter is {}, but on one machine it must be 1",
         config.num_batches_per_send_parameter());
  }
  if (config.average_window() > 0 && config.max_average_window() < 1) {
    fail("max_average_window is {}; it must be 1 or more", config.max_average_window());
  }
}

/// v1 passes over these in silence, and configs were tuned that way, so they stay without effect.
void warnOfIgnoredSettings(const OptimizationConfig& config, const LearningMethod& method,
                           const Parameters& parameters) {
  LOG_IF(WARNING, config.learning_rate() < 0)
      << "learning_rate is negative (" << config.learning_rate() << "), so the cost will rise";

  const std::string& schedule = config.learning_rate_schedule();
  const bool isFlat = config.learning_rate_decay_a() == 0 || config.learning_rate_decay_b() == 0;
  LOG_IF(WARNING,
         !method.followsSchedule && schedule != "constant" && !(schedule == "poly" && isFlat))
      << "Learning method '" << method.name << "' ignores learning_rate_schedule '" << schedule
      << "', as in v1";

  if (!method.hasOwnMomentum) return;
  const auto undecayed = std::ranges::find_if(parameters, [](const Parameter& parameter) {
    const ParameterConfig& own = parameter.config();
    return !own.is_static() && own.decay_rate() > 0 && own.decay_rate_l1() == 0 &&
           own.num_batches_regularization() <= 1;
  });
  LOG_IF(WARNING, undecayed != parameters.end())
      << "Learning method '" << method.name << "' ignores L2 regularization, as in v1: parameter '"
      << undecayed->name() << "' and others like it will not decay";
}

}  // namespace

SgdThreadUpdater::SgdThreadUpdater(const OptimizationConfig& config, Parameters& parameters,
                                   Workers& workers, bool keepsRates)
    : workers_(workers),
      method_(learningMethod(config)),
      schedule_(makeSchedule(config)),
      window_(config) {
  checkSettings(config);
  warnOfIgnoredSettings(config, method_, parameters);
  if (!method_.followsSchedule)
    schedule_ = [rate = config.learning_rate()](int64_t, int) { return rate; };

  for (size_t index = 0; index < parameters.size(); ++index) {
    if (parameters[index].config().is_static()) continue;
    entries_.push_back({index, ParameterOptimizer(parameters[index], method_, config, keepsRates)});
  }
  for (int worker = 0; worker < workers.size(); ++worker) {
    scratch_.emplace_back(workers.device(worker));
    diverged_.emplace_back(workers.device(worker), std::ssize(entries_));
  }
}

void SgdThreadUpdater::update(std::span<const Gradients> gradients, int64_t batchSize, int pass) {
  CHECK(!isApplied_) << "the averaged values are in place";
  startBatch(gradients, batchSize, pass);
  workers_.run([&](Device& device, Share share) { sweep(gradients, device, share); });
  completeShrinks();
  if (averages()) advanceAverage();
}

void SgdThreadUpdater::startBatch(std::span<const Gradients> gradients, int64_t batchSize,
                                  int pass) {
  samples_ += batchSize;
  batch_ = {batch_.number + 1, batch_.numberInPass + 1, schedule_(samples_, pass)};
  for (Entry& entry : entries_) {
    entry.optimizer.startBatch(batch_);
    Parameter& parameter = entry.optimizer.parameter();
    const auto hasTerms = [&](const Gradients& own) { return own[entry.index].terms().count > 0; };
    if (!parameter.isSparse() && std::ranges::any_of(gradients, hasTerms)) {
      parameter.enable(PARAMETER_GRADIENT);
    }
  }
}

void SgdThreadUpdater::sweep(std::span<const Gradients> gradients, Device& device, Share share) {
  SweepScratch& scratch = scratch_[share.index];
  int32_t* diverged = diverged_[share.index].data();
  for (const Entry& entry : entries_) {
    scratch.denseParts.clear();
    scratch.termParts.clear();
    for (const Gradients& ofThread : gradients) {
      const Gradient& part = ofThread[entry.index];
      if (part.dense()) scratch.denseParts.push_back(part.dense());
      if (part.terms().count > 0) scratch.termParts.push_back(part.terms());
    }
    entry.optimizer.sweep(scratch, diverged++, device, share);
  }
}

void SgdThreadUpdater::completeShrinks() {
  for (const Entry& entry : entries_) {
    if (!entry.optimizer.hasShrinkToComplete()) continue;
    workers_.run(
        [&](Device& device, Share share) { entry.optimizer.completeShrink(device, share); });
  }
}

template <class Job>
void SgdThreadUpdater::withBuffer(ParameterType type, const Job& job) {
  for (const Entry& entry : entries_) entry.optimizer.parameter().enable(type);
  workers_.run([&](Device& device, Share share) {
    for (const Entry& entry : entries_) job(entry.optimizer.parameter(), device, share);
  });
}

void SgdThreadUpdater::advanceAverage() {
  if (window_.add(batch_.number)) {
    for (Entry& entry : entries_) {
      if (entry.optimizer.parameter().isSparse()) catchUp(entry.optimizer);
    }
    withBuffer(PARAMETER_SUM3, averaging::closeWindow);
  } else if (batch_.number % averaging::kFoldPeriod == 0) {
    withBuffer(PARAMETER_SUM2, averaging::fold);
  }
}

void SgdThreadUpdater::finishPass() {
  catchUp();
  window_.finishPass(batch_.number, std::exchange(batch_.numberInPass, 0));
}

const Parameter* SgdThreadUpdater::diverged() const {
  flags_.resize(entries_.size());
  size_t first = entries_.size();
  for (int worker = 0; worker < workers_.size() && first > 0; ++worker) {
    workers_.device(worker).download(diverged_[worker].data(), flags_.data(),
                                     flags_.size() * sizeof(int32_t));
    first = std::min<size_t>(first, std::ranges::find(flags_, 1) - flags_.begin());
  }
  return first < entries_.size() ? &entries_[first].optimizer.parameter() : nullptr;
}

void SgdThreadUpdater::catchUp() {
  for (Entry& entry : entries_) catchUp(entry.optimizer);
}

void SgdThreadUpdater::catchUp(ParameterOptimizer& optimizer) {
  if (!optimizer.startCatchUp()) return;
  workers_.run([&](Device& device, Share share) { optimizer.catchUp(device, share); });
}

void SgdThreadUpdater::apply() {
  if (isApplied_) return;
  catchUp();
  const int64_t length = window_.length();
  if (length == 0) return;
  withBuffer(PARAMETER_APPLY, [&](const Parameter& parameter, Device& device, Share share) {
    averaging::apply(parameter, length, device, share);
  });
  isApplied_ = true;
}

void SgdThreadUpdater::restore() {
  if (std::exchange(isApplied_, false)) withBuffer(PARAMETER_APPLY, averaging::restore);
}

}  // namespace paddle
