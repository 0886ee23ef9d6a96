#pragma once

#include "paddle/base/Random.h"
#include "paddle/data/Blocks.h"

namespace paddle {

/// A queue of samples that can also be drawn from at random.
class ShuffleBuffer {
 public:
  bool empty() const { return first_ == samples_.size(); }
  int64_t size() const { return static_cast<int64_t>(samples_.size() - first_); }
  int64_t weight() const { return weight_; }

  /// Empties the pool, and begins the draws of a pass.
  void start(RandomKey key);
  void clear();

  void add(const SharedBlock& block, int32_t index);
  void add(std::span<const SharedBlock> blocks);

  /// Swaps a random sample with the first. Until one is taken, the choice stays the same.
  void drawToFront();
  const Sample& front() const { return samples_[first_]; }
  Sample takeFront();
  /// How many have been taken in this pass, or dropped at random.
  int64_t drawn() const { return drawn_; }

  /// Drops random samples until `count` are left.
  void thinTo(int64_t count);

  /// Copies the samples into new blocks. In a pool that is topped up as it is drawn from, a block
  /// of B samples lasts ln B times as long as one sample, so old blocks would take most of the
  /// memory.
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
