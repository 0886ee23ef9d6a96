#pragma once

#include <limits>
#include <optional>
#include <string>

#include "paddle/data/Blocks.h"

namespace paddle {

/// How a data loader shuffles, caches and batches a reader's samples. The pool is v1's name for the
/// shuffle buffer. Sizes are sums of sample weights.
///
/// A bounded pool is a window that slides over the pass. An unbounded one holds the whole pass, and
/// spills to a temporary file if its footprint exceeds `memory`.
struct LoaderOptions {
  static constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

  std::optional<bool> shuffle;  // Unset: only for training.
  int64_t poolSize = kUnlimited;
  int64_t minPoolSize = kUnlimited;
  int64_t memory = kUnlimited;
  bool spills = false;          // A pass above poolSize is shuffled on disk, not in a window.
  bool refillsWhenLow = false;  // Refill the window only when it holds less than a batch.
  bool canOverBatchSize = true;
  bool cache = false;
  bool hasGroups = false;   // The reader has file groups, each shuffled by itself.
  double usageRatio = 1;    // The fraction of each group that is used.
  bool interleaves = true;  // The entries may be read in a random order.
  bool readsFiles = false;  // The entries are files, and nothing else decides the samples.
  bool repeats = false;     // Every pass has the same samples, so spilled data is reused.
};

/// A dataset reader: turns the entries of a file list into blocks of samples. Validation, caching,
/// shuffling and batching are the DataLoader's job, and the same for every reader.
class DatasetReader {
 public:
  virtual ~DatasetReader() = default;

  /// The type of each slot, in the order of the model's inputs.
  virtual std::vector<TensorType> slots() const = 0;
  virtual LoaderOptions options() const = 0;

  /// Starts a pass. With a seed the entries are interleaved at random, and otherwise read in order.
  /// `state` is empty, or the `finalState` of the previous pass.
  virtual void start(std::optional<uint64_t> interleaveSeed, const std::string& state) = 0;
  /// Starts the next file group, if the options have `hasGroups`. Returns its number of samples,
  /// or nothing at the end of the pass.
  virtual std::optional<int64_t> startNextGroup() { return std::nullopt; }
  /// The next block, or null at the end of the pass or group.
  virtual SharedBlock read() = 0;
  /// Called when `read` has returned null.
  virtual void logWarnings() {}

  /// The state that the finished pass hands to the next, such as that of random generators.
  virtual std::string finalState() const { return ""; }
};

}  // namespace paddle
