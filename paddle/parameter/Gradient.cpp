#include "paddle/parameter/Gradient.h"

#include "paddle/kernels/SparseRowGrad.h"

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
      everyRow_(device),
      factors_(device) {}

void Gradient::clear() {
  clearDense();
  clearSparse();
  factors_.clear();
}

void Gradient::clearSparse() {
  termCount_ = 0;
  vectors_.clear();
}

OutputView Gradient::denseOutput() {
  if (!dense_.data()) dense_ = parameter_->newArray(*device_);
  const bool adds = std::exchange(densePart_, dense_.data()) != nullptr;
  return {{dense_.data(), parameter_->rows(), parameter_->width()}, adds};
}

void Gradient::addRows(const CsrView& x, const ConstMatrix& dy) {
  const auto extend = [](auto& array, int64_t used, int64_t added) {
    return array.reserve(used + added, used) + used;
  };
  device_->run(kernel::BuildSparseGrad{.x = x,
                                       .firstSource = static_cast<int32_t>(vectors_.matrix().rows),
                                       .rows = extend(rows_, termCount_, x.entries),
                                       .sources = extend(sources_, termCount_, x.entries),
                                       .scales = extend(scales_, termCount_, x.entries)});
  vectors_.append(dy, sharers_ > 1);
  termCount_ += x.entries;
}

bool Gradient::keep(const GradientFactors& factors) {
  const auto& [x, dy] = factors;
  constexpr int64_t kCachedSize = 1 << 20;  // Below this, a gradient for each thread is faster.
  if (sharers_ == 1 || parameter_->size() < kCachedSize || parameter_->isSparse()) return false;
  if (x.cols != parameter_->rows() || dy.cols != parameter_->width()) return false;
  // Each thread will read all threads' dy, and its share of their x.
  const int64_t rows = factors_.sum().x.rows + x.rows;
  if (rows * (x.cols + sharers_ * dy.cols) >= parameter_->size()) return false;
  factors_.add(factors, true);
  return true;
}

SparseRowGrad Gradient::sparse() const {
  return {.count = termCount_,
          .rows = rows_.data(),
          .sources = sources_.data(),
          .scales = scales_.data(),
          .vectors = {vectors_.matrix().data, vectors_.matrix().rows, parameter_->width()}};
}

void Gradient::finish() {
  if (!densePart_ || !parameter_->isSparse()) return;
  clearDense();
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
  if (densePart_) {
    const std::vector<float> dense = toHost(*device_, densePart_, parameter_->size());
    for (int64_t row = 0; row < parameter_->rows(); ++row) add(row, 1, &dense[row * width]);
  }
  const std::vector<int32_t> ids = rows_.download();
  const std::vector<int32_t> sources = sources_.download();
  const std::vector<float> scales = scales_.download();
  const std::vector<float> vectors =
      toHost(*device_, vectors_.matrix().data, vectors_.matrix().size());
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
