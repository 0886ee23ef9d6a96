#include "paddle/optimizer/ParameterOptimizer.h"

#include "paddle/kernels/FusedUpdate.h"
#include "paddle/kernels/SparseRowGrad.h"

namespace paddle {
namespace {

/// The least R with μ^−R > 10^6.
uint32_t driftPeriod(double momentum) {
  return static_cast<uint32_t>(std::floor(std::log(1e6) / -std::log(momentum))) + 1;
}

/// Whether it is a weight matrix, and so not a bias or a gain.
bool isMatrix(const ParameterConfig& config) {
  return config.is_filter() ||
         std::ranges::count_if(config.dims(), [](uint64_t dim) { return dim > 1; }) > 1;
}

}  // namespace

ParameterOptimizer::ParameterOptimizer(Parameter& parameter, const LearningMethod& method,
                                       const OptimizationConfig& config,
                                       std::span<const float> mask, bool storesRates)
    : parameter_(&parameter),
      method_(&method),
      isSparse_(parameter.isSparse()),
      mask_(parameter.device()),
      clocks_(parameter.device()) {
  const ParameterConfig& own = parameter.config();
  if (isSparse_ && !method.allowsSparse) {
    fail(
        "parameter '{}' has sparse_update, which learning method '{}' cannot do; drop "
        "sparse_update, or use Adam, AdamW, AdaGrad, RMSProp or momentum",
        parameter.name(), method.name);
  }
  const double clip = own.gradient_clipping_threshold() > 0 ? own.gradient_clipping_threshold()
                                                            : config.gradient_clipping_threshold();
  step_ = {.method = method.formula,
           .momentum = method.hasFirstMoment ? 0 : static_cast<float>(own.momentum()),
           .rho = method.rho,
           .clip = static_cast<float>(clip)};
  if (isSparse_ && method.drifts && step_.momentum != 0) {
    if (step_.momentum < 0 || step_.momentum >= 1) {
      fail("parameter '{}' has momentum {}, but sparse momentum must be from 0 to below 1",
           parameter.name(), own.momentum());
    }
    step_.driftPeriod = driftPeriod(step_.momentum);
  }
  chooseWeightDecay();
  if (isMatrix(own)) decoupledDecay_ = method.weightDecay;
  mask_.upload(mask);
  if (config.average_window() > 0 && config.do_average_in_cpu() && !parameter.device().isHost()) {
    parameter.averageOnHost();
    sumsAsync_ = !isSparse_;  // The few rows of a sparse update are added directly.
  }
  enableBuffers(config.average_window() > 0, storesRates);
}

void ParameterOptimizer::chooseWeightDecay() {
  const ParameterConfig& own = parameter_->config();
  const auto l1 = static_cast<float>(own.decay_rate_l1());
  const auto l2 = static_cast<float>(own.decay_rate());
  if (l1 < 0 || l2 < 0) fail("parameter '{}' has a negative l1_rate or l2_rate", own.name());
  if (l1 == 0 && l2 == 0) return;

  const char* cause = nullptr;
  if (own.num_batches_regularization() > 1) {
    decay_ = WeightDecay::kPeriodically;
    cause = "num_batches_regularization";
  } else if (isSparse_ && !method_->hasFirstMoment) {
    decay_ = WeightDecay::kLazily;
    step_.decaysLazily = true;
    cause = "sparse_update";
  } else if (l1 > 0) {
    decay_ = WeightDecay::kEveryBatch;
    step_.decayBatches = 1;
    cause = "l1_rate";
  } else {
    step_.l2InStep = l2;
    return;
  }
  if (step_.momentum != 0) {
    fail(
        "parameter '{}' has momentum {} and regularization, which do not go together under {}; "
        "give it ParamAttr(momentum=0), or no regularization",
        own.name(), own.momentum(), cause);
  }
  step_.l1 = l1;
  step_.l2 = l2;
}

void ParameterOptimizer::enableBuffers(bool averages, bool storesRates) {
  const auto enableIf = [&](bool needed, ParameterType type) {
    return needed ? parameter_->enable(type) : nullptr;
  };
  state_ = {
      .value = parameter_->buffer(PARAMETER_VALUE),
      .momentum = enableIf(method_->hasFirstMoment || step_.momentum != 0, PARAMETER_MOMENTUM),
      .history = method_->history ? parameter_->enable(*method_->history) : nullptr,
      .history2 = method_->history2 ? parameter_->enable(*method_->history2) : nullptr,
      .rate =
          enableIf(method_->isAdaptive && (decaysLater() || storesRates), PARAMETER_LEARNING_RATE),
      .sum = enableIf(averages, PARAMETER_SUM1),
      .mask = mask_.data()};
  if (sumsAsync_) state_.sum = nullptr;
  if (isSparse_ && (averages || decaysLater() || step_.rho > 0 || step_.driftPeriod > 0)) {
    clocks_.reserve(parameter_->rows());
  }
}

bool ParameterOptimizer::ignoresZeroGradient() const {
  const bool keepsItsState = std::holds_alternative<method::Momentum>(step_.method) ||
                             std::holds_alternative<method::AdaGrad>(step_.method);
  const ParameterConfig& own = parameter_->config();
  return keepsItsState && !state_.momentum && !state_.rate && !parameter_->buffer(PARAMETER_SUM1) &&
         own.decay_rate() == 0 && own.decay_rate_l1() == 0;
}

std::vector<ParameterOptimizer::Array> ParameterOptimizer::arrays() const {
  const size_t bytes = parameter_->size() * sizeof(float);
  std::vector<Array> arrays = {{"value", state_.value, bytes},
                               {"momentum", state_.momentum, bytes},
                               {"history", state_.history, bytes},
                               {"history2", state_.history2, bytes},
                               {"rate", decaysLater() ? state_.rate : nullptr, bytes},
                               {"sum1", parameter_->buffer(PARAMETER_SUM1), bytes},
                               {"sum2", parameter_->buffer(PARAMETER_SUM2), bytes},
                               {"sum3", parameter_->buffer(PARAMETER_SUM3), bytes},
                               {"mask", mask_.data(), bytes},
                               {"clocks", clocks_.data(), clocks_.size() * sizeof(RowTimestamps)}};
  std::erase_if(arrays, [](const Array& array) { return !array.data; });
  return arrays;
}

void ParameterOptimizer::startBatch(const Batch& batch) {
  const ParameterConfig& own = parameter_->config();
  const double rate = batch.rate * own.learning_rate();
  const auto t = static_cast<double>(batch.number);
  step_.batch = static_cast<uint32_t>(batch.number);
  step_.rate = static_cast<float>(rate);
  step_.stepRate = static_cast<float>(
      method_->correction ? rate * method_->correction(t, own.momentum()) : rate);
  step_.decoupledDecay = static_cast<float>(rate * decoupledDecay_);
  if (method_->formulaAt) step_.method = method_->formulaAt(t);
  if (decay_ == WeightDecay::kPeriodically) {
    ++pendingDecayBatches_;
    const bool isDue = batch.numberInPass % own.num_batches_regularization() == 0;
    step_.decayBatches = isDue ? std::exchange(pendingDecayBatches_, 0) : 0;
  }
}

kernel::CatchUpRows ParameterOptimizer::catchUpKernel(Partition partition) const {
  UpdateStep step = step_;
  if (decay_ == WeightDecay::kEveryBatch) step.decayBatches = 0;  // None is ever pending.
  return {.step = step,
          .state = state_,
          .width = parameter_->width(),
          .rows = partition.of(parameter_->rows()),
          .timestamps = clocks_.data()};
}

void ParameterOptimizer::decayUntouchedRows(Device& device, Partition partition) const {
  kernel::CatchUpRows untouched = catchUpKernel(partition);
  untouched.untouchedRowsOnly = true;
  device.run(untouched);
}

bool ParameterOptimizer::startCatchUp() {
  if (decay_ == WeightDecay::kPeriodically)
    step_.decayBatches = std::exchange(pendingDecayBatches_, 0);
  return (isSparse_ && state_.sum) || decay_ == WeightDecay::kLazily ||
         (decay_ == WeightDecay::kPeriodically && step_.decayBatches > 0);
}

void ParameterOptimizer::catchUp(Device& device, Partition partition) const {
  device.run(catchUpKernel(partition));
}

}  // namespace paddle
