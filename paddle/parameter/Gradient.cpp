#include "paddle/parameter/Gradient.h"

#include <numeric>

namespace paddle {

Gradient::Gradient(const Parameter& parameter, Device& device)
    : parameter_(&parameter),
      device_(&device),
      denseBuffer_(device),
      rows_(device),
      sources_(device),
      scales_(device),
      vectors_(device),
      allRows_(device) {
  deferred_.emplace_back(device);
}

void Gradient::clear() {
  clearDense();
  clearSparse();
  std::ranges::for_each(deferred_, &DeferredGemm::clear);
}

void Gradient::clearSparse() {
  sparseCount_ = 0;
  vectors_.clear();
}

OutputView Gradient::denseOutput() {
  if (!denseBuffer_.data()) denseBuffer_ = parameter_->newArray(*device_);
  const bool adds = std::exchange(dense_, denseBuffer_.data()) != nullptr;
  return {{denseBuffer_.data(), parameter_->rows(), parameter_->width()}, adds};
}

void Gradient::addRows(const CsrView& x, const ConstMatrix& dy) {
  const auto extend = [](auto& array, int64_t used, int64_t added) {
    return array.reserve(used + added, used) + used;
  };
  device_->run(kernel::BuildSparseGrad{.x = x,
                                       .firstSource = static_cast<int32_t>(vectors_.matrix().rows),
                                       .rows = extend(rows_, sparseCount_, x.nnz),
                                       .sources = extend(sources_, sparseCount_, x.nnz),
                                       .scales = extend(scales_, sparseCount_, x.nnz)});
  vectors_.append(dy, gemmReplicas_ > 1);
  sparseCount_ += x.nnz;
}

void Gradient::addGemm(std::span<const GradientFactors> blocks, LoopUse use) {
  const bool isForAllReplicas = isCheaperAsFactors(blocks[0], deferredGemm(use, 0).rows());
  if (!isForAllReplicas && !use.node) return blockGradientGemms(blocks, denseOutput(), *device_);
  int64_t offset = 0;
  for (const GradientFactors& block : blocks) {
    deferredGemm(use, offset).append(block, isForAllReplicas);
    offset += block.gradientSize();
  }
}

bool Gradient::isCheaperAsFactors(const GradientFactors& factors, int64_t rowsBefore) const {
  constexpr int64_t kMinSize = 1 << 20;  // A smaller gradient stays in each thread's cache.
  const auto& [x, dy] = factors;
  if (gemmReplicas_ == 1 || parameter_->size() < kMinSize || parameter_->isSparse()) return false;
  if (x.cols != parameter_->rows() || dy.cols != parameter_->width()) return false;
  // Each thread will read all of every replica's dy, and its own columns of their x.
  return (rowsBefore + x.rows) * (x.cols + gemmReplicas_ * dy.cols) < parameter_->size();
}

DeferredGemm& Gradient::deferredGemm(LoopUse use, int64_t offset) {
  for (DeferredGemm& gemm : deferred_) {
    if (gemm.use() == use && gemm.offset() == offset) return gemm;
  }
  return deferred_.emplace_back(*device_, use, offset);
}

void Gradient::listDeferred(std::vector<GradientFactors>& parts) const {
  for (const DeferredGemm& gemm : deferred_) {
    if (gemm.rows() > 0) parts.push_back(gemm.factors());
  }
}

SparseRowGrad Gradient::sparse() const {
  return {.count = sparseCount_,
          .rows = rows_.data(),
          .sources = sources_.data(),
          .scales = scales_.data(),
          .vectors = {vectors_.matrix().data, vectors_.matrix().rows, parameter_->width()}};
}

void Gradient::finish() {
  if (!dense_ || !parameter_->isSparse()) return;
  clearDense();
  const int64_t rows = parameter_->rows();
  if (!allRows_.data()) {
    std::vector<int32_t> ids(rows);
    std::iota(ids.begin(), ids.end(), 0);
    allRows_.upload(ids);
  }
  addRows({.rows = rows, .nnz = rows, .columnIndices = allRows_.data()},
          {denseBuffer_.data(), rows, parameter_->width()});
}

void Gradient::addOnHost(std::map<int64_t, std::vector<float>>& rows) const {
  const int64_t width = parameter_->width();
  const auto add = [&](int64_t row, float scale, const float* vector) {
    std::vector<float>& sum = rows.try_emplace(row, width).first->second;
    for (int64_t i = 0; i < width; ++i) sum[i] += scale * vector[i];
  };
  if (dense_) {
    const std::vector<float> dense = toHost(*device_, dense_, parameter_->size());
    for (int64_t row = 0; row < parameter_->rows(); ++row) add(row, 1, &dense[row * width]);
  }
  const std::vector<int32_t> ids = rows_.download();
  const std::vector<int32_t> sources = sources_.download();
  const std::vector<float> scales = scales_.download();
  const std::vector<float> vectors =
      toHost(*device_, vectors_.matrix().data, vectors_.matrix().size());
  for (int64_t i = 0; i < sparseCount_; ++i) {
    if (ids[i] >= 0) add(ids[i], scales[i], &vectors[sources[i] * width]);
  }
}

std::map<int64_t, std::vector<float>> sumOnHost(std::span<const Gradients> replicas,
                                                size_t parameter) {
  std::map<int64_t, std::vector<float>> rows;
  for (const Gradients& gradients : replicas) gradients[parameter].addOnHost(rows);
  return rows;
}

std::vector<float> denseSumOnHost(std::span<const Gradients> replicas, size_t index,
                                  const Parameter& parameter) {
  std::vector<float> gradient(parameter.size());
  for (const auto& [row, sum] : sumOnHost(replicas, index))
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

kernel::CoalescedRows RowCoalescer::coalesce(std::span<const SparseRowGrad> parts, int64_t maxRows,
                                             int64_t width, Partition partition) {
  int64_t entries = 0;
  for (const SparseRowGrad& part : parts) entries += part.count;
  // Room for all entries in every partition would take memory in proportion to the threads.
  constexpr int64_t kMaxSpareFloats = 1 << 19;
  if (device_->isHost() && partition.count > 1 && entries * width > kMaxSpareFloats) {
    const auto isOwn = [&](int32_t row) { return kernel::belongsTo(partition, row); };
    entries = 0;
    for (const SparseRowGrad& part : parts)
      entries += std::count_if(part.rows, part.rows + part.count, isOwn);
  }
  const int64_t capacity = std::min(entries, maxRows);
  const kernel::CoalescedRows result{.count = count_.data(),
                                     .rows = rows_.reserve(capacity),
                                     .sums = {sums_.reserve(capacity * width), capacity, width}};
  device_->run(kernel::CoalesceRows{parts, partition, result});
  return result;
}

}  // namespace paddle
