#include "paddle/parameter/Gradient.h"

#include "paddle/math/kernels/Elementwise.h"
#include "paddle/math/kernels/Tables.h"

#include <numeric>

namespace paddle {

Gradient::Gradient(const Parameter& parameter, Device& device)
    : parameter_(&parameter),
      device_(&device),
      dense_(device),
      rows_(device),
      sources_(device),
      scales_(device),
      vectors_(device),
      everyRow_(device) {}

void Gradient::clear() {
  hasDense_ = false;
  termCount_ = vectorCount_ = 0;
}

Sink Gradient::nextDense() {
  if (!dense_.data()) dense_ = parameter_->newArray(*device_);
  return {{dense_.data(), parameter_->rows(), parameter_->width()}, std::exchange(hasDense_, true)};
}

void Gradient::addRows(const SparseRows& x, const ConstMatrix& dy) {
  const auto extend = [](auto& array, int64_t used, int64_t added) {
    return array.reserve(used + added, used) + used;
  };
  device_->run(kernel::ListTerms{.x = x,
                                 .firstSource = static_cast<int32_t>(vectorCount_),
                                 .rows = extend(rows_, termCount_, x.entries),
                                 .sources = extend(sources_, termCount_, x.entries),
                                 .scales = extend(scales_, termCount_, x.entries)});
  float* vectors = extend(vectors_, vectorCount_ * dy.cols, dy.size());
  device_->run(kernel::Map{.x = dy, .y = storeIn({vectors, dy.rows, dy.cols})});
  termCount_ += x.entries;
  vectorCount_ += dy.rows;
}

RowTerms Gradient::terms() const {
  return {.count = termCount_,
          .rows = rows_.data(),
          .sources = sources_.data(),
          .scales = scales_.data(),
          .vectors = {vectors_.data(), vectorCount_, parameter_->width()}};
}

void Gradient::finish() {
  if (!hasDense_ || !parameter_->isSparse()) return;
  hasDense_ = false;
  const int64_t rows = parameter_->rows();
  if (!everyRow_.data()) {
    std::vector<int32_t> ids(rows);
    std::iota(ids.begin(), ids.end(), 0);
    everyRow_.upload(ids);
  }
  addRows({.rows = rows, .entries = rows, .columns = everyRow_.data()},
          {dense_.data(), rows, parameter_->width()});
}

void Gradient::addOnHost(std::map<int64_t, std::vector<float>>& rows) const {
  const int64_t width = parameter_->width();
  const auto add = [&](int64_t row, float scale, const float* vector) {
    std::vector<float>& sum = rows.try_emplace(row, width).first->second;
    for (int64_t i = 0; i < width; ++i) sum[i] += scale * vector[i];
  };
  if (hasDense_) {
    const std::vector<float> dense = dense_.download();
    for (int64_t row = 0; row < parameter_->rows(); ++row) add(row, 1, &dense[row * width]);
  }
  const std::vector<int32_t> ids = rows_.download();
  const std::vector<int32_t> sources = sources_.download();
  const std::vector<float> scales = scales_.download();
  const std::vector<float> vectors = vectors_.download();
  for (int64_t i = 0; i < termCount_; ++i) {
    if (ids[i] >= 0) add(ids[i], scales[i], &vectors[sources[i] * width]);
  }
}

std::map<int64_t, std::vector<float>> sumOnHost(std::span<const Gradients> threads,
                                                size_t parameter) {
  std::map<int64_t, std::vector<float>> rows;
  for (const Gradients& gradients : threads) gradients[parameter].addOnHost(rows);
  return rows;
}

std::vector<float> denseSumOnHost(std::span<const Gradients> threads, size_t index,
                                  const Parameter& parameter) {
  std::vector<float> gradient(parameter.size());
  for (const auto& [row, sum] : sumOnHost(threads, index))
    std::ranges::copy(sum, gradient.begin() + row * parameter.width());
  return gradient;
}

Gradients gradientsFor(const Parameters& parameters, Device& device, Device* host) {
  Gradients gradients;
  for (const Parameter& parameter : parameters) {
    gradients.emplace_back(parameter, host && parameter.device().isHost() ? *host : device);
  }
  return gradients;
}

}  // namespace paddle
