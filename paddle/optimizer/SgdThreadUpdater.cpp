#include "paddle/optimizer/SgdThreadUpdater.h"

#include <glog/logging.h>

#include "paddle/optimizer/Pruning.h"

namespace paddle {
namespace {

void checkSettings(const OptimizationConfig& config) {
  if (config.algorithm() != "sgd" && config.algorithm() != "async_sgd") {
    fail("algorithm '{}' is not supported; it must be sgd or async_sgd", config.algorithm());
  }
  if (config.num_batches_per_send_parameter() != 1) {
    fail(
        "num_batches_per_send_parameter is {}, but on one machine it must be 1; see "
        "doc/how-to/train-on-several-machines.md",
        config.num_batches_per_send_parameter());
  }
  if (config.average_window() > 0 && config.max_average_window() < 1) {
    fail("max_average_window is {}; it must be 1 or more", config.max_average_window());
  }
  if (!(config.max_gradient_norm() >= 0))
    fail("max_gradient_norm is {}; it must be above 0", config.max_gradient_norm());
  LOG_IF(WARNING, config.learning_rate() < 0)
      << "learning_rate is negative (" << config.learning_rate() << "), so the cost will rise";
}

}  // namespace

SgdThreadUpdater::SgdThreadUpdater(const OptimizationConfig& config, Parameters& parameters,
                                   Workers& workers, bool storesRates)
    : workers_(workers),
      method_(learningMethod(config)),
      schedule_(makeSchedule(config)),
      window_(config),
      maxGradientNorm_(config.max_gradient_norm()) {
  checkSettings(config);
  if (!method_.followsSchedule)
    schedule_ = [rate = config.learning_rate()](int64_t, int) { return rate; };
  schedule_ = withWarmup(std::move(schedule_), config.warmup_samples());
  if (maxGradientNorm_ > 0) clipping_.emplace(parameters, workers);

  for (size_t index = 0; index < parameters.size(); ++index) {
    if (!parameters[index].config().is_static())
      addEntry(index, parameters[index], config, storesRates);
  }
  for (const Workers::WorkerSlot& slot : workers.workerSlots())
    fusedUpdates_.emplace_back(*slot.device, slot.partition, entries_.size());
}

void SgdThreadUpdater::addEntry(size_t index, Parameter& parameter,
                                const OptimizationConfig& config, bool storesRates) {
  Entry entry{.index = index};
  const std::vector<float> mask = prune(parameter);
  for (Parameter* copy : parameter.copies())
    entry.copies.emplace_back(*copy, method_, config, mask, storesRates);
  if (entry.copies.size() > 1) entry.allReduce.emplace(parameter, index, workers_);
  for (ParameterOptimizer& optimizer : entry.copies) {
    if (clipping_) optimizer.setGradientFactor(clipping_->factorOn(optimizer.parameter().device()));
    optimizers_.push_back(&optimizer);
  }
  entries_.push_back(std::move(entry));
}

void SgdThreadUpdater::update(std::span<const Gradients> gradients, int64_t batchSize, int pass) {
  CHECK(!isApplied_) << "the averaged values are in place";
  waitForSums();
  startBatch(gradients, batchSize, pass);
  if (clipping_) clipByNorm(gradients, batchSize);
  workers_.runOnWorkerSlots([&](size_t slot) { runFusedUpdate(gradients, fusedUpdates_[slot]); });
  finishUpdate();
  if (averages()) advanceAverage();
}

void SgdThreadUpdater::startBatch(std::span<const Gradients> gradients, int64_t batchSize,
                                  int pass) {
  samples_ += batchSize;
  batch_ = {batch_.number + 1, batch_.numberInPass + 1, schedule_(samples_, pass)};
  for (Entry& entry : entries_) {
    const auto hasSparseRows = [&](const Gradients& replica) {
      return replica[entry.index].sparse().count > 0;
    };
    const auto hasDense = [&](const Gradients& replica) { return replica[entry.index].dense(); };
    const bool updatesWhole = entry.allReduce || !entry.copies[0].ignoresZeroGradient() ||
                              std::ranges::any_of(gradients, hasDense);
    const bool scattersRows = updatesWhole && !entry.parameter().isSparse() &&
                              std::ranges::any_of(gradients, hasSparseRows);
    for (ParameterOptimizer& optimizer : entry.copies) {
      optimizer.startBatch(batch_);
      if (scattersRows) optimizer.parameter().enable(PARAMETER_GRADIENT);
    }
    if (entry.allReduce) entry.allReduce->run(gradients);
  }
}

template <class Visit>
void SgdThreadUpdater::forEachGradient(std::span<const Gradients> gradients, FusedUpdate& fused,
                                       const Visit& visit) const {
  const auto partsOf = [&](const Entry& entry, size_t copy) -> const GradientParts& {
    if (entry.allReduce) return entry.allReduce->parts(copy);
    GradientParts& parts = fused.scratchParts();
    parts.clear();
    for (const Gradients& replica : gradients) parts.add(replica[entry.index]);
    return parts;
  };
  for (size_t number = 0; number < entries_.size(); ++number) {
    const Entry& entry = entries_[number];
    for (size_t copy = 0; copy < entry.copies.size(); ++copy) {
      if (entry.copies[copy].parameter().isOn(fused.device()))
        visit(entry.copies[copy], number, partsOf(entry, copy));
    }
  }
}

void SgdThreadUpdater::clipByNorm(std::span<const Gradients> gradients, int64_t batchSize) {
  const double limit = maxGradientNorm_ * static_cast<double>(batchSize);
  clipping_->computeFactor(limit, [&](size_t slot, const NormClipping::Visit& visit) {
    forEachGradient(gradients, fusedUpdates_[slot],
                    [&](const ParameterOptimizer& optimizer, size_t, const GradientParts& parts) {
                      visit(optimizer.parameter(), parts);
                    });
  });
}

void SgdThreadUpdater::runFusedUpdate(std::span<const Gradients> gradients,
                                      FusedUpdate& fused) const {
  forEachGradient(gradients, fused, std::bind_front(&FusedUpdate::add, &fused));
  fused.finish();
}

void SgdThreadUpdater::finishUpdate() {
  for (const ParameterOptimizer* optimizer : optimizers_) {
    const Parameter& parameter = optimizer->parameter();
    if (optimizer->mustDecayUntouchedRows()) {
      workers_.runOn(parameter.device(), [&](Device& device, Partition partition) {
        optimizer->decayUntouchedRows(device, partition);
      });
    }
    if (optimizer->sumsAsync()) {
      parameter.device().addAsync(parameter.buffer(PARAMETER_VALUE),
                                  parameter.buffer(PARAMETER_SUM1), parameter.size());
    }
  }
}

void SgdThreadUpdater::waitForSums() const {
  if (!averages()) return;
  for (Device* device : workers_.distinctDevices()) device->waitForAsync();
}

template <class Job>
void SgdThreadUpdater::withBuffer(ParameterType type, const Job& job) {
  waitForSums();
  for (const ParameterOptimizer* optimizer : optimizers_) optimizer->parameter().enable(type);
  workers_.runOnWorkerSlots([&](size_t index) {
    const Workers::WorkerSlot& slot = workers_.workerSlots()[index];
    for (const ParameterOptimizer* optimizer : optimizers_) {
      if (optimizer->parameter().isOn(*slot.device))
        job(optimizer->parameter(), *slot.device, slot.partition);
    }
  });
}

void SgdThreadUpdater::advanceAverage() {
  if (window_.add(batch_.number)) {
    for (ParameterOptimizer* optimizer : optimizers_) {
      if (optimizer->parameter().isSparse()) catchUp(*optimizer);
    }
    withBuffer(PARAMETER_SUM3, averaging::closeWindow);
  } else if (batch_.number % averaging::kFlushPeriod == 0) {
    withBuffer(PARAMETER_SUM2, averaging::flushRecentSum);
  }
}

void SgdThreadUpdater::finishPass() {
  catchUp();
  window_.finishPass(batch_.number, std::exchange(batch_.numberInPass, 0));
}

std::optional<SgdThreadUpdater::Divergence> SgdThreadUpdater::divergence() {
  std::optional<std::pair<uint32_t, size_t>> first;  // A batch and an entry.
  for (FusedUpdate& fused : fusedUpdates_) {
    const std::span<const uint32_t> batches = fused.divergedAt();
    for (size_t number = 0; number < batches.size(); ++number) {
      const std::pair found(batches[number], number);
      if (batches[number] != 0 && (!first || found < *first)) first = found;
    }
  }
  if (!first) return std::nullopt;
  return Divergence{&entries_[first->second].parameter(),
                    static_cast<uint32_t>(batch_.number) - first->first};
}

std::string SgdThreadUpdater::Divergence::what() const {
  bool hasFiniteValues = true;
  forEachChunk({0, parameter->size()}, [&](Range chunk) {
    for (const float w : parameter->values(chunk))
      hasFiniteValues = hasFiniteValues && std::isfinite(w);
  });
  return fmt::format("{} of parameter '{}'", hasFiniteValues ? "the optimizer state" : "a value",
                     parameter->name());
}

void SgdThreadUpdater::catchUp() {
  waitForSums();
  for (ParameterOptimizer* optimizer : optimizers_) catchUp(*optimizer);
}

void SgdThreadUpdater::catchUp(ParameterOptimizer& optimizer) {
  if (!optimizer.startCatchUp()) return;
  workers_.runOn(optimizer.parameter().device(), [&](Device& device, Partition partition) {
    optimizer.catchUp(device, partition);
  });
}

void SgdThreadUpdater::apply() {
  if (isApplied_) return;
  catchUp();
  const int64_t length = window_.length();
  if (length == 0) return;
  withBuffer(PARAMETER_APPLY, [&](const Parameter& parameter, Device& device, Partition partition) {
    averaging::apply(parameter, length, device, partition);
  });
  isApplied_ = true;
}

void SgdThreadUpdater::restore() {
  if (std::exchange(isApplied_, false)) withBuffer(PARAMETER_APPLY, averaging::restore);
}

}  // namespace paddle
