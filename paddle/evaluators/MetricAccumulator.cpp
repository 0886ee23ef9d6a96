#include "paddle/evaluators/MetricAccumulator.h"

#include <bit>

#include "paddle/evaluators/Evaluator.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Reductions.h"

namespace paddle {

MetricAccumulator::MetricAccumulator(const Evaluator& evaluator, const Executor& executor,
                                     Device& device)
    : evaluator_(evaluator),
      executor_(executor),
      device_(device),
      deviceSums_(device, kDeviceSums),
      keptWords_(device) {
  if (device.isHost()) return;
  for (const std::optional<ValueId> input : evaluator.hostInputs()) {
    if (input) hostInputs_.push_back(*input);
  }
}

void MetricAccumulator::update() {
  if (hostInputs_.empty()) evaluator_.update(*this);
}

void MetricAccumulator::keepHostInputs() {
  constexpr int64_t kMaxWords = 1 << 20;
  constexpr size_t kMaxTensors = 1 << 12;
  const auto wordsOf = [](const Tensor& tensor) {
    return tensor.type.isDense() ? tensor.matrix().size() : tensor.rows;
  };
  if (hostInputs_.empty()) return;
  int64_t used = kept_.empty() ? 0 : kept_.back().words.end;
  int64_t needed = used;
  for (const ValueId id : hostInputs_) needed += wordsOf(value(id));
  int32_t* words = keptWords_.reserve(std::max(needed, kMaxWords), used);
  for (const ValueId id : hostInputs_) {
    const Tensor& tensor = value(id);
    const int64_t count = wordsOf(tensor);
    device_.run(kernel::GatherIds{
        .ids = tensor.type.isDense() ? reinterpret_cast<const int32_t*>(tensor.values) : tensor.ids,
        .count = count,
        .y = words + used});
    kept_.push_back({{.type = tensor.type}, {used, used + count}});
    if (tensor.sequences) kept_.back().tensor.sequences = *tensor.sequences;
    used += count;
  }
  if (used > kMaxWords / 2 || kept_.size() > kMaxTensors) updateFromKept();
}

void MetricAccumulator::updateFromKept() {
  std::vector<Kept> kept = std::exchange(kept_, {});
  const std::vector<int32_t> words = toHost(device_, keptWords_.data(), kept.back().words.end);
  for (Kept& one : kept) {
    const auto own = std::span(words).subspan(one.words.begin, one.words.size());
    if (one.tensor.type.isDense()) {
      for (const int32_t word : own) one.tensor.values.push_back(std::bit_cast<float>(word));
    } else {
      one.tensor.ids.assign(own.begin(), own.end());
    }
  }
  for (size_t first = 0; first < kept.size(); first += hostInputs_.size()) {
    keptBatch_ = std::span(kept).subspan(first, hostInputs_.size());
    evaluator_.update(*this);
  }
}

HostTensor MetricAccumulator::onHost(ValueId id) const {
  const auto found = std::ranges::find(hostInputs_, id);
  if (found == hostInputs_.end()) return toHost(device_, value(id));
  return keptBatch_[found - hostInputs_.begin()].tensor;
}

void MetricAccumulator::addOnDevice(int sum, const ConstMatrix& x) {
  device_.run(kernel::AddToTotal{.x = x, .total = deviceSums_.data() + sum});
}

MetricState MetricAccumulator::take() {
  if (!kept_.empty()) updateFromKept();
  const std::vector<double> sums = deviceSums_.download();
  for (size_t i = 0; i < sums.size(); ++i) state_.add(i, sums[i]);
  deviceSums_.upload(std::vector<double>(kDeviceSums));
  return std::exchange(state_, {});
}

}  // namespace paddle
