#include "paddle/api/swig/GradientSums.h"

namespace paddle::python {

GradientSums::GradientSums(const Parameters& parameters, Workers& workers)
    : parameters_(parameters), sums_(parameters.size()) {
  for (int worker = 0; worker < workers.size(); ++worker)
    taken_.push_back(gradientsFor(parameters, workers.device(worker), &workers.host(worker)));
}

void GradientSums::settle() {
  if (unsummed_.empty()) return;
  for (size_t i = 0; i < sums_.size(); ++i) {
    const Parameter& parameter = parameters_[i];
    for (const auto& [row, gradient] : sumOnHost(unsummed_, i)) {
      sums_[i].values.resize(parameter.size());
      float* sum = &sums_[i].values[row * parameter.width()];
      for (const float term : gradient) *sum++ += term;
      if (parameter.isSparse()) sums_[i].touchedRows.insert(static_cast<int32_t>(row));
    }
  }
  unsummed_ = {};
  hasSums_ = true;
}

void GradientSums::add(std::span<const Gradients> threads) {
  unsummed_ = threads;
  if (hasSums_ || isExposed_) settle();
}

std::span<float> GradientSums::expose(size_t parameter) {
  isExposed_ = true;
  settle();
  sums_[parameter].values.resize(parameters_[parameter].size());
  return sums_[parameter].values;
}

std::span<const Gradients> GradientSums::take() {
  if (!unsummed_.empty()) return std::exchange(unsummed_, {});
  for (size_t i = 0; i < sums_.size(); ++i) moveInto(taken_[0][i], sums_[i], parameters_[i]);
  hasSums_ = false;
  return taken_;
}

void GradientSums::moveInto(Gradient& gradient, Sum& sum, const Parameter& parameter) {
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
  DeviceArray<int32_t> rowsThere(device);
  DeviceArray<float> vectorsThere(device);
  const int64_t count = std::ssize(rows);
  gradient.addRows({.rows = count, .nnz = count, .columnIndices = rowsThere.mirror(rows)},
                   {vectorsThere.mirror(vectors), count, width});
}

}  // namespace paddle::python
