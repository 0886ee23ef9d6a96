#pragma once

#include <limits>
#include <optional>
#include <string>

#include "paddle/math/Batch.h"

namespace paddle {

/// How a source wants its samples pooled and drawn. Sizes are sums of the samples' weights.
struct PoolPolicy {
  static constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

  std::optional<bool> shuffle;  // Unset: only for training.
  int64_t poolSize = kUnlimited;
  int64_t minPoolSize = kUnlimited;
  bool refillsWhenLow = false;  // The pool is topped up only once it holds less than a batch.
  bool canOverBatchSize = true;
  bool cache = false;
  bool takesGroups = false;  // The pool takes a whole group of the reader's, once it is empty.
  double usageRatio = 1;     // The share of each such group that is used.
};

/// Turns the entries of a list into blocks of samples. Checking, pooling, shuffling and caching
/// are the Source's job, and the same for every reader.
class Reader {
 public:
  virtual ~Reader() = default;

  /// In the order of the model's inputs.
  virtual std::vector<Type> slots() const = 0;
  virtual PoolPolicy policy() const = 0;

  /// Begins a pass. With a seed the entries are read side by side, and otherwise in order.
  /// `state` is empty, or what `finalState` returned after the pass before.
  virtual void start(std::optional<uint64_t> interleaveSeed, const std::string& state) = 0;
  /// For a policy that `takesGroups`, before each of them. False once the pass is over.
  virtual bool startNextGroup() { return false; }
  /// Null once the pass, or the group, is over.
  virtual std::shared_ptr<const SampleBlock> read() = 0;
  /// Whatever the pass that has just ended hands on to the next.
  virtual std::string finalState() const { return ""; }
};

}  // namespace paddle
