#include "paddle/optimizer/FusedUpdate.h"

namespace paddle {
namespace {

constexpr int64_t kFloatsPerCacheLine = 16;

/// Returns where they now lie.
template <class T>
Range append(const std::vector<T>& items, std::vector<T>& list) {
  list.insert(list.end(), items.begin(), items.end());
  return {std::ssize(list) - std::ssize(items), std::ssize(list)};
}

}  // namespace

FusedUpdate::FusedUpdate(Device& device, Partition share, size_t parameterCount)
    : device_(&device),
      share_(share),
      diverged_(device, static_cast<int64_t>(parameterCount)),
      divergedOnHost_(parameterCount),
      mergedCount_(device, 1),
      mergedRows_(device),
      mergedSums_(device) {}

void FusedUpdate::add(const ParameterOptimizer& optimizer, size_t number,
                      const GradientParts& gradient) {
  uint32_t* diverged = diverged_.data() + number;
  optimizer.parameter().isSparse() ? updateRows(optimizer, diverged, gradient.terms)
                                   : addDense(optimizer, diverged, gradient);
}

void FusedUpdate::addDense(const ParameterOptimizer& optimizer, uint32_t* diverged,
                           const GradientParts& gradient) {
  const Parameter& parameter = optimizer.parameter();
  DenseUpdate update{.step = optimizer.step(),
                     .state = optimizer.state(),
                     .gradients = append(gradient.dense, denseParts_),
                     .elements = share_.of(parameter.size(), kFloatsPerCacheLine),
                     .diverged = diverged};
  if (!gradient.terms.empty()) {
    // By whole rows, so that this thread reads only what it has collected itself.
    const Range rows = share_.of(parameter.rows());
    const Matrix table = parameter.matrix(PARAMETER_GRADIENT);
    device_->run(kernel::ScatterAddRows{.terms = gradient.terms, .rows = rows, .table = table});
    tables_.push_back({append(gradient.terms, terms_), rows, table});
    denseParts_.push_back(table.data);
    ++update.gradients.end;
    update.elements = {rows.begin * table.cols, rows.end * table.cols};
  }
  dense_.push_back(update);
}

void FusedUpdate::updateRows(const ParameterOptimizer& optimizer, uint32_t* diverged,
                             std::span<const SparseRowGrad> terms) {
  int64_t count = 0;
  for (const SparseRowGrad& part : terms) count += part.count;
  const int64_t mostRows = std::min(count, optimizer.parameter().rows());
  const int64_t width = optimizer.parameter().width();
  const kernel::CoalescedRows merged{
      .count = mergedCount_.data(),
      .rows = mergedRows_.reserve(mostRows),
      .sums = {mergedSums_.reserve(mostRows * width), mostRows, width}};
  device_->run(kernel::CoalesceRows{.terms = terms, .share = share_, .merged = merged});
  device_->run(kernel::UpdateRows{.step = optimizer.step(),
                                  .state = optimizer.state(),
                                  .gradient = merged,
                                  .clocks = optimizer.clocks(),
                                  .diverged = diverged,
                                  .hasOtherReaders = share_.count > 1});
}

void FusedUpdate::finish() {
  device_->run(kernel::UpdateDense{
      .parameters = dense_, .gradients = denseParts_, .hasOtherReaders = share_.count > 1});
  for (const Table& table : tables_) {
    device_->run(
        kernel::ClearRows{.terms = std::span(terms_).subspan(table.terms.begin, table.terms.size()),
                          .rows = table.rows,
                          .table = table.gradient});
  }
  dense_.clear();
  denseParts_.clear();
  tables_.clear();
  terms_.clear();
}

std::span<const uint32_t> FusedUpdate::divergedAt() {
  if (!divergedOnHost_.empty())
    device_->download(diverged_.data(), divergedOnHost_.data(),
                      divergedOnHost_.size() * sizeof(uint32_t));
  return divergedOnHost_;
}

}  // namespace paddle
