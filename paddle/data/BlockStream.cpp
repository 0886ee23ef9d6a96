#include "paddle/data/BlockStream.h"

#include "paddle/base/Interrupt.h"

namespace paddle {

void BlockStream::start(std::optional<uint64_t> interleaveSeed, const std::string& state) {
  replayed_ = 0;
  hash_ = 0;
  if (cacheIsComplete_) return;
  cache_.clear();
  reader_->start(interleaveSeed, state);
}

SharedBlock BlockStream::next() {
  throwIfInterrupted();
  if (cacheIsComplete_) {
    if (replayed_ == cache_.size()) return nullptr;
    const Cached& cached = cache_[replayed_++];
    hash_ = cached.hash;
    // A non-owning pointer: the cache keeps the block alive, so samples skip the reference count.
    return {std::shared_ptr<void>(), cached.block.get()};
  }
  SharedBlock block = reader_->read();
  if (!block) {
    reader_->logWarnings();
    cacheIsComplete_ = caches_;
    replayed_ = cache_.size();
    return nullptr;
  }
  validator_(*block);
  hash_ = hashOf(*block, hash_);
  if (caches_) cache_.push_back({block, hash_});
  return block;
}

}  // namespace paddle
