#pragma once

#include "paddle/base/Random.h"
#include "paddle/data/Blocks.h"

namespace paddle {

/// The Fisher-Yates shuffle. Unlike std::shuffle, it gives the same order with any standard
/// library.
template <class Items>
void fisherYatesShuffle(Items& items, RandomKey key) {
  for (size_t i = 1; i < items.size(); ++i) std::swap(items[i], items[key.below(i + 1, i)]);
}

/// The shuffle buffer, which v1 calls the pool: a queue of samples that can be drawn from at
/// random. Without `drawToFront` it is first in, first out.
class ShuffleBuffer {
 public:
  bool empty() const { return first_ == samples_.size(); }
  int64_t size() const { return static_cast<int64_t>(samples_.size() - first_); }
  int64_t weight() const { return weight_; }

  /// Empties the buffer, and seeds the draws of a new pass.
  void start(RandomKey key);
  void clear();

  void add(const SharedBlock& block, int32_t index);
  void add(std::span<const SharedBlock> blocks);

  /// Swaps a random sample to the front. The random index stays the same until a sample is taken.
  void drawToFront();
  const Sample& front() const { return samples_[first_]; }
  Sample takeFront();
  /// How many samples have been taken or dropped at random in this pass.
  int64_t drawn() const { return drawn_; }

  /// Drops random samples until `count` are left.
  void subsample(int64_t count);

  /// Copies the samples into new blocks, to free the old ones. In a sliding window a block of B
  /// samples lives about ln B times as long as one sample, so nearly empty blocks would take most
  /// of the memory.
  void compact();

 private:
  void dropTaken();

  RandomKey key_;
  std::vector<Sample> samples_;
  size_t first_ = 0;  // Those before it have been taken.
  int64_t weight_ = 0;
  int64_t drawn_ = 0;
};

}  // namespace paddle
