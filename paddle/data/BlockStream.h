#pragma once

#include "paddle/data/DatasetReader.h"
#include "paddle/data/SampleValidator.h"

namespace paddle {

/// Validates and hashes a reader's blocks as they are read. With `caches` (CACHE_PASS_IN_MEM), the
/// first complete pass is kept in memory and later passes replay it.
class BlockStream {
 public:
  BlockStream(std::unique_ptr<DatasetReader> reader, SampleValidator validator, bool caches)
      : reader_(std::move(reader)), validator_(std::move(validator)), caches_(caches) {}

  DatasetReader& reader() const { return *reader_; }
  SampleValidator& validator() { return validator_; }

  /// Starts a pass. The arguments are those of `DatasetReader::start`.
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state);
  /// The next block, or null at the end of the pass or group. A cached block must not outlive the
  /// stream.
  SharedBlock next();
  /// An order-sensitive hash of the blocks returned since `start`.
  uint64_t hash() const { return hash_; }

 private:
  struct Cached {
    SharedBlock block;
    uint64_t hash;  // The running hash, up to and including this block.
  };

  std::unique_ptr<DatasetReader> reader_;
  SampleValidator validator_;
  bool caches_;
  std::vector<Cached> cache_;
  bool cacheIsComplete_ = false;
  size_t replayed_ = 0;
  uint64_t hash_ = 0;
};

}  // namespace paddle
