#pragma once

#include <limits>
#include <optional>
#include <string>

#include "paddle/data/Blocks.h"

namespace paddle {

/// How a source wants its samples pooled and drawn. Sizes are sums of the samples' weights.
///
/// A pool with a size is a window, which slides over the pass. One without takes the whole pass,
/// and shuffles it through a temporary file if its footprint is above `memory`.
struct PoolPolicy {
  static constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

  std::optional<bool> shuffle;  // Unset: only for training.
  int64_t poolSize = kUnlimited;
  int64_t minPoolSize = kUnlimited;
  int64_t memory = kUnlimited;
  bool spills = false;          // There is no window: a pass above poolSize goes through the file.
  bool refillsWhenLow = false;  // A window is topped up only once it holds less than a batch.
  bool canOverBatchSize = true;
  bool cache = false;
  bool takesGroups = false;  // Each group of the reader's is pooled like a pass of its own.
  double usageRatio = 1;     // The share of each such group that is used.
  bool interleaves = true;   // The entries may be read in a random order.
  bool readsFiles = false;   // The entries are files, and nothing else decides the samples.
  bool repeats = false;      // Every pass has the same samples, so one temporary file serves all.
};

/// Turns the entries of a list into blocks of samples. Checking, pooling, shuffling and caching
/// are the DataLoader's job, and the same for every reader.
class Reader {
 public:
  virtual ~Reader() = default;

  /// In the order of the model's inputs.
  virtual std::vector<Type> slots() const = 0;
  virtual PoolPolicy policy() const = 0;

  /// Begins a pass. With a seed the entries are read side by side, and otherwise in order.
  /// `state` is empty, or what `finalState` returned after the pass before.
  virtual void start(std::optional<uint64_t> interleaveSeed, const std::string& state) = 0;
  /// For a policy that `takesGroups`, before each of them. Returns how many samples it has, or
  /// nothing once the pass is over.
  virtual std::optional<int64_t> startNextGroup() { return std::nullopt; }
  /// Null once the pass, or the group, is over.
  virtual SharedBlock read() = 0;
  /// Whatever the pass that has just ended hands on to the next.
  virtual std::string finalState() const { return ""; }
};

}  // namespace paddle
