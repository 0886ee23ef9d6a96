#include "paddle/api/swig/GradientAccumulator.h"

namespace paddle::python {

GradientAccumulator::GradientAccumulator(const Parameters& parameters, Workers& workers)
    : parameters_(parameters), sums_(parameters.size()) {
  for (int worker = 0; worker < workers.size(); ++worker)
    forUpdater_.push_back(gradientsFor(parameters, workers.device(worker), &workers.host(worker)));
}

void GradientAccumulator::accumulate() {
  if (pending_.empty()) return;
  for (size_t i = 0; i < sums_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    for (const auto& [row, gradient] : sumOnHost(pending_, i)) {
      sums_[i].values.resize(parameter.size());
      float* sum = &sums_[i].values[row * parameter.width()];
      for (const float value : gradient) *sum++ += value;
      if (parameter.isSparse()) sums_[i].touchedRows.insert(static_cast<int32_t>(row));
    }
  }
  pending_ = {};
  hasAccumulated_ = true;
}

void GradientAccumulator::add(std::span<const Gradients> threads) {
  pending_ = threads;
  if (hasAccumulated_ || isExposed_) accumulate();
}

std::span<float> GradientAccumulator::expose(size_t parameter) {
  isExposed_ = true;
  accumulate();
  sums_[parameter].values.resize(parameters_[parameter].size());
  return sums_[parameter].values;
}

std::span<const Gradients> GradientAccumulator::take() {
  if (!pending_.empty()) return std::exchange(pending_, {});
  for (size_t i = 0; i < sums_.size(); ++i) moveInto(forUpdater_[0][i], sums_[i], parameters_[i]);
  hasAccumulated_ = false;
  return forUpdater_;
}

void GradientAccumulator::moveInto(Gradient& gradient, Sum& sum, const Parameter& parameter) {
  gradient.clear();
  if (sum.values.empty()) return;
  Device& device = parameter.device();
  if (!parameter.isSparse()) {
    device.upload(sum.values.data(), gradient.denseOutput().data,
                  sum.values.size() * sizeof(float));
    return void(std::ranges::fill(sum.values, 0));
  }

  const int64_t width = parameter.width();
  for (int64_t i = 0; isExposed_ && i < parameter.size(); ++i) {
    if (sum.values[i] != 0) sum.touchedRows.insert(static_cast<int32_t>(i / width));
  }
  const std::vector<int32_t> rows(sum.touchedRows.begin(), sum.touchedRows.end());
  sum.touchedRows.clear();
  std::vector<float> vectors;
  for (const int32_t row : rows) {
    for (float& value : std::span(sum.values).subspan(row * width, width))
      vectors.push_back(std::exchange(value, 0));
  }
  DeviceArray<int32_t> deviceRows(device);
  DeviceArray<float> deviceVectors(device);
  const int64_t count = std::ssize(rows);
  gradient.addRows({.rows = count, .nnz = count, .columnIndices = deviceRows.mirror(rows)},
                   {deviceVectors.mirror(vectors), count, width});
}

}  // namespace paddle::python
