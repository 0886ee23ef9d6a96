#include "paddle/optimizer/FusedUpdate.h"

namespace paddle {
namespace {

constexpr int64_t kFloatsPerCacheLine = 16;

/// Returns their range in `list`.
template <class T>
Range append(const std::vector<T>& items, std::vector<T>& list) {
  list.insert(list.end(), items.begin(), items.end());
  return {std::ssize(list) - std::ssize(items), std::ssize(list)};
}

}  // namespace

FusedUpdate::FusedUpdate(Device& device, Partition partition, size_t parameterCount)
    : device_(&device),
      partition_(partition),
      diverged_(device, static_cast<int64_t>(parameterCount)),
      divergedOnHost_(parameterCount),
      coalescer_(device) {}

void FusedUpdate::add(const ParameterOptimizer& optimizer, size_t number,
                      const GradientParts& gradient) {
  uint32_t* diverged = diverged_.data() + number;
  const bool onlyRowsChange =
      optimizer.parameter().isSparse() ||
      (gradient.dense.empty() && !gradient.sparse.empty() && optimizer.ignoresZeroGradient());
  onlyRowsChange ? updateRows(optimizer, diverged, gradient.sparse)
                 : addDense(optimizer, diverged, gradient);
}

void FusedUpdate::addDense(const ParameterOptimizer& optimizer, uint32_t* diverged,
                           const GradientParts& gradient) {
  const Parameter& parameter = optimizer.parameter();
  DenseUpdate update{.step = optimizer.step(),
                     .state = optimizer.state(),
                     .gradients = append(gradient.dense, denseParts_),
                     .elements = partition_.of(parameter.size(), kFloatsPerCacheLine),
                     .diverged = diverged};
  if (!gradient.sparse.empty()) {
    // Partition by whole rows, so that this thread reads only what it has scattered itself.
    const Range rows = partition_.of(parameter.rows());
    const Matrix dense = parameter.matrix(PARAMETER_GRADIENT);
    device_->run(kernel::ScatterAddRows{.grads = gradient.sparse, .rows = rows, .dense = dense});
    scattered_.push_back({append(gradient.sparse, sparseParts_), rows, dense});
    denseParts_.push_back(dense.data);
    ++update.gradients.end;
    update.elements = {rows.begin * dense.cols, rows.end * dense.cols};
  }
  dense_.push_back(update);
}

void FusedUpdate::updateRows(const ParameterOptimizer& optimizer, uint32_t* diverged,
                             std::span<const SparseRowGrad> parts) {
  const Parameter& parameter = optimizer.parameter();
  const kernel::CoalescedRows coalesced =
      coalescer_.coalesce(parts, parameter.rows(), parameter.width(), partition_);
  device_->run(kernel::UpdateRows{.step = optimizer.step(),
                                  .state = optimizer.state(),
                                  .gradient = coalesced,
                                  .timestamps = optimizer.clocks(),
                                  .diverged = diverged,
                                  .nonTemporal = partition_.count > 1});
}

void FusedUpdate::finish() {
  device_->run(kernel::UpdateDense{
      .parameters = dense_, .gradients = denseParts_, .nonTemporal = partition_.count > 1});
  for (const auto& [parts, rows, dense] : scattered_) {
    device_->run(
        kernel::ClearRows{.grads = std::span(sparseParts_).subspan(parts.begin, parts.size()),
                          .rows = rows,
                          .dense = dense});
  }
  dense_.clear();
  denseParts_.clear();
  scattered_.clear();
  sparseParts_.clear();
}

std::span<const uint32_t> FusedUpdate::divergedAt() {
  if (!divergedOnHost_.empty())
    device_->download(diverged_.data(), divergedOnHost_.data(),
                      divergedOnHost_.size() * sizeof(uint32_t));
  return divergedOnHost_;
}

}  // namespace paddle
