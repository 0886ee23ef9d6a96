#include "paddle/distributed/LocalSgd.h"

namespace paddle {

OptimizationConfig perRankConfig(OptimizationConfig config, Communicator communicator) {
  if (communicator.isSingleRank()) return config;
  const int period = config.num_batches_per_send_parameter();
  if (period < 1) fail("num_batches_per_send_parameter is {}; it must be 1 or more", period);
  const std::string& method = config.center_parameter_update_method();
  if (period > 1 && method != "average" && method != "elastic_average") {
    fail("unknown center_parameter_update_method '{}'; the choices are average, elastic_average",
         method);
  }
  if (period > 1 && config.max_gradient_norm() > 0) {
    fail(
        "max_gradient_norm needs the gradient of all ranks, which is never summed while "
        "num_batches_per_send_parameter is {}; set that to 1, or use gradient_clipping_threshold",
        period);
  }
  if (config.shrink_parameter_value() != 0)
    fail("shrink_parameter_value is part of v1, but is not built yet");
  LOG_IF(WARNING, config.algorithm() == "async_sgd")
      << "async_sgd runs synchronously: each update waits for all ranks, and no gradient is "
         "dropped";
  config.set_num_batches_per_send_parameter(1);
  return config;
}

LocalSgd::LocalSgd(Communicator communicator, const OptimizationConfig& config,
                   Parameters& parameters, SgdThreadUpdater& updater)
    : communicator_(communicator),
      updater_(updater),
      period_(config.num_batches_per_send_parameter()),
      isElastic_(config.center_parameter_update_method() == "elastic_average"),
      alpha_(static_cast<float>(config.delta_add_rate() / communicator.worldSize())) {
  for (Parameter& parameter : parameters) {
    if (!parameter.isSparse() && !parameter.config().is_static()) parameters_.push_back(&parameter);
  }
  download(center_);
}

void LocalSgd::download(std::vector<float>& values) const {
  size_t size = 0;
  for (const Parameter* parameter : parameters_) size += parameter->size();
  values.resize(size);
  float* next = values.data();
  for (const Parameter* parameter : parameters_) {
    parameter->device().download(parameter->buffer(PARAMETER_VALUE), next,
                                 parameter->size() * sizeof(float));
    next += parameter->size();
  }
}

void LocalSgd::upload(std::span<const float> values) const {
  for (Parameter* parameter : parameters_) {
    for (const Parameter* copy : parameter->copies()) copy->device().waitForAsync();
    parameter->setValues(values.first(parameter->size()));
    values = values.subspan(parameter->size());
  }
}

void LocalSgd::afterBatch(int64_t batches) {
  if (batches % period_ == 0) synchronize();
}

void LocalSgd::afterPass(int64_t batches) {
  if (batches % period_ != 0) synchronize();
}

/// d = local − center; center += α·Σd; then local −= α·d if elastic, and else local = center.
void LocalSgd::synchronize() {
  download(local_);
  delta_.resize(local_.size());
  for (size_t i = 0; i < local_.size(); ++i) {
    delta_[i] = alpha_ * (local_[i] - center_[i]);
    local_[i] -= delta_[i];
  }
  communicator_.allReduce(delta_);
  for (size_t i = 0; i < center_.size(); ++i) center_[i] += delta_[i];
  upload(isElastic_ ? local_ : center_);
}

void LocalSgd::writeRanks(CollectiveFile& file) const {
  std::vector<char> own;
  updater_.forEachArray([&](const Parameter& parameter, const ParameterOptimizer::Array& array) {
    if (parameter.isSparse()) return;
    own.resize(own.size() + array.bytes);
    parameter.device().download(array.data, &own[own.size() - array.bytes], array.bytes);
  });
  file.writeInRankOrder(own);
}

void LocalSgd::resumeRank(File& file) {
  size_t bytesEach = 0;
  updater_.forEachArray([&](const Parameter& parameter, const ParameterOptimizer::Array& array) {
    if (!parameter.isSparse()) bytesEach += array.bytes;
  });
  file.skip(static_cast<int64_t>(bytesEach) * communicator_.rank());
  updater_.readDenseArrays(file);
}

CenterValues::CenterValues(LocalSgd* localSgd) : localSgd_(localSgd) {
  if (!localSgd) return;
  localSgd->download(localSgd->local_);
  if (!localSgd->updater_.isApplied()) {
    localSgd->upload(localSgd->center_);
    return;
  }
  std::vector<float>& mean = localSgd->delta_ = localSgd->local_;
  localSgd->communicator_.allReduce(mean);
  for (float& value : mean) value /= static_cast<float>(localSgd->communicator_.worldSize());
  localSgd->upload(mean);
}

}  // namespace paddle
