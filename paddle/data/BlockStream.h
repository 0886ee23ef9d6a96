#pragma once

#include "paddle/data/Reader.h"
#include "paddle/data/SampleValidator.h"

namespace paddle {

/// A reader's blocks, checked and hashed as they are read. With a cache, only the first whole pass
/// is read, and later ones replay it.
class BlockStream {
 public:
  BlockStream(std::unique_ptr<Reader> reader, SampleValidator check, bool caches)
      : reader_(std::move(reader)), check_(std::move(check)), caches_(caches) {}

  Reader& reader() const { return *reader_; }
  SampleValidator& check() { return check_; }

  /// As `Reader::start`.
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state);
  /// Null once the pass, or the group, is over. A cached block does not outlive the stream.
  SharedBlock next();
  /// Of the blocks since `start`, and their order.
  uint64_t hash() const { return hash_; }

 private:
  struct Cached {
    SharedBlock block;
    uint64_t hash;  // Up to this block.
  };

  std::unique_ptr<Reader> reader_;
  SampleValidator check_;
  bool caches_;
  std::vector<Cached> cache_;
  bool cacheIsComplete_ = false;
  size_t replayed_ = 0;
  uint64_t hash_ = 0;
};

}  // namespace paddle
