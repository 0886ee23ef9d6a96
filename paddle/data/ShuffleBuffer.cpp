#include "paddle/data/ShuffleBuffer.h"

#include <algorithm>

namespace paddle {

void ShuffleBuffer::start(RandomKey key) {
  clear();
  key_ = key;
  drawn_ = 0;
}

void ShuffleBuffer::clear() {
  samples_.clear();
  first_ = 0;
  weight_ = 0;
}

void ShuffleBuffer::add(const SharedBlock& block, int32_t index) {
  if (2 * first_ > samples_.size()) dropTaken();
  samples_.push_back({block, index, block->weights[index]});
  weight_ += block->weights[index];
}

void ShuffleBuffer::add(std::span<const SharedBlock> blocks) {
  dropTaken();
  size_t count = samples_.size();
  for (const SharedBlock& block : blocks) count += block->size();
  samples_.reserve(count);
  for (const SharedBlock& block : blocks) {
    for (int32_t index = 0; index < block->size(); ++index) add(block, index);
  }
}

void ShuffleBuffer::dropTaken() {
  samples_.erase(samples_.begin(), samples_.begin() + static_cast<int64_t>(first_));
  first_ = 0;
}

void ShuffleBuffer::drawToFront() {
  // A large buffer misses the cache, but later draws are already known and can be prefetched.
  constexpr int64_t kAhead = 16;
  const std::span<Sample> left = std::span(samples_).subspan(first_);
  if (size() > kAhead)
    __builtin_prefetch(&left[kAhead + key_.below(size() - kAhead, drawn_ + kAhead)]);
  std::swap(left.front(), left[key_.below(size(), drawn_)]);
}

Sample ShuffleBuffer::takeFront() {
  weight_ -= front().weight;
  ++drawn_;
  return std::move(samples_[first_++]);
}

void ShuffleBuffer::subsample(int64_t count) {
  for (; size() > count; samples_.pop_back()) {
    std::swap(samples_.back(), samples_[first_ + key_.below(size(), drawn_++)]);
    weight_ -= samples_.back().weight;
  }
}

// It goes block by block, so that each is freed before the next is copied.
void ShuffleBuffer::compact() {
  constexpr int64_t kTargetBytes = 1 << 20;
  std::vector<std::pair<const SampleBlock*, Sample*>> byBlock;
  byBlock.reserve(size());
  for (Sample& sample : std::span(samples_).subspan(first_))
    byBlock.emplace_back(sample.block.get(), &sample);
  std::ranges::sort(byBlock);

  for (auto next = byBlock.begin(); next != byBlock.end();) {
    const auto copy = std::make_shared<SampleBlock>();
    for (const HostTensor& column : next->first->slots)
      copy->slots.push_back({.type = column.type});
    for (; next != byBlock.end() && (copy->size() == 0 || bytesOf(*copy) < kTargetBytes); ++next) {
      Sample& sample = *next->second;
      for (size_t slot = 0; slot < copy->slots.size(); ++slot)
        copy->slots[slot].append(sample.block->slots[slot], sample.index);
      sample.block = copy;
      sample.index = copy->size();
      copy->weights.push_back(sample.weight);
    }
    shrinkToFit(*copy);
  }
}

}  // namespace paddle
