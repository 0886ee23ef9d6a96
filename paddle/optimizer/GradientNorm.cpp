#include "paddle/optimizer/GradientNorm.h"

namespace paddle {

SquaredNorm::SquaredNorm(Device& device, Partition partition)
    : device_(&device), partition_(partition), sums_(device), coalescer_(device) {}

int64_t SquaredNorm::extend(int64_t count) {
  sums_.reserve(count_ + count, count_);
  return std::exchange(count_, count_ + count);
}

void SquaredNorm::add(const Parameter& parameter, const GradientParts& gradient) {
  if (!gradient.sparse.empty()) addRows(parameter, gradient);
  if (gradient.dense.empty()) return;
  const int64_t first = std::ssize(denseParts_);
  denseParts_.insert(denseParts_.end(), gradient.dense.begin(), gradient.dense.end());
  DenseSquares squares{.gradients = {first, std::ssize(denseParts_)},
                       .elements = partition_.of(parameter.size(), DenseSquares::kChunk)};
  squares.firstSum = extend(squares.chunks());
  dense_.push_back(squares);
}

// A table that is also an output layer's weight has rows s and a dense part d, and
// ‖s + d‖² = ‖s‖² + 2·s·d + ‖d‖².
void SquaredNorm::addRows(const Parameter& parameter, const GradientParts& gradient) {
  constexpr int64_t kMaxSumsOnGpu = 2048;
  const kernel::CoalescedRows rows =
      coalescer_.coalesce(gradient.sparse, parameter.rows(), parameter.width(), partition_);
  // On the CPU a row has a sum of its own, which is the same whichever thread owns the row.
  const int64_t count = device_->isHost() ? *rows.count : std::min(rows.sums.rows, kMaxSumsOnGpu);
  const auto square = [&](const float* dense) {
    const int64_t first = extend(count);
    device_->run(kernel::SquareRows{
        .gradient = rows, .dense = dense, .sums = sums_.data() + first, .count = count});
  };
  square(nullptr);
  std::ranges::for_each(gradient.dense, square);
}

void SquaredNorm::finish() {
  if (dense_.empty()) return;
  device_->run(
      kernel::SquareDense{.parameters = dense_, .gradients = denseParts_, .sums = sums_.data()});
  dense_.clear();
  denseParts_.clear();
}

ExactSum SquaredNorm::total() const {
  ExactSum total;
  for (const double sum : toHost(*device_, sums_.data(), count_)) total.add(sum);
  return total;
}

NormClipping::NormClipping(const Parameters& parameters, Workers& workers) : workers_(workers) {
  for (const Parameter& parameter : parameters) {
    if (parameter.config().is_static()) continue;
    hasShards_ |= parameter.isSharded();
    combinesOnHost_ |= parameter.isSharded() || parameter.device().isHost();
  }
  for (const auto& [worker, device, partition] : workers.workerSlots()) {
    const Partition own = device->isHost() ? partition : Partition{};
    parts_.push_back({.replicated = {*device, own}, .sharded = {*device, own}});
    factors_.try_emplace(device->ordinal(), *device, 1);
  }
}

// One slot does all of a GPU's work. The GPUs have the same gradients, so the host asks only one.
bool NormClipping::takesPart(const Workers::WorkerSlot& slot) const {
  if (slot.device->isHost()) return combinesOnHost_;
  return combinesOnHost_ ? slot.worker == 0 : slot.partition.index == 0;
}

void NormClipping::computeFactor(double limit, const ForEachGradient& forEachGradient) {
  workers_.runOnWorkerSlots([&](size_t index) {
    const Workers::WorkerSlot& slot = workers_.workerSlots()[index];
    if (!takesPart(slot)) return;
    Part& part = parts_[index];
    part.replicated.clear();
    part.sharded.clear();
    forEachGradient(index, [&](const Parameter& parameter, const GradientParts& gradient) {
      (parameter.isSharded() ? part.sharded : part.replicated).add(parameter, gradient);
    });
    part.replicated.finish();
    part.sharded.finish();
    if (combinesOnHost_) {
      part.replicatedTotal = part.replicated.total();
      part.shardedTotal = part.sharded.total();
      return;
    }
    const std::span<const double> sums = part.replicated.sums();
    slot.device->run(kernel::ClipFactor{.sums = sums.data(),
                                        .count = std::ssize(sums),
                                        .limit = limit,
                                        .factor = factors_.at(slot.device->ordinal()).data()});
  });
  if (combinesOnHost_) combineOnHost(limit);
}

void NormClipping::combineOnHost(double limit) {
  ExactSum replicated;
  ExactSum sharded;
  for (const Part& part : parts_) {
    replicated.add(part.replicatedTotal);
    sharded.add(part.shardedTotal);
  }
  const double ofShards = hasShards_ ? sumOverRanks_(sharded.total()) : 0;
  const float factor = clipFactor(replicated.total() + ofShards, limit);
  for (auto& [ordinal, onDevice] : factors_) onDevice.upload({&factor, 1});
}

}  // namespace paddle
