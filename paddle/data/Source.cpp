#include "paddle/data/Source.h"

#include <glog/logging.h>

#include <chrono>

#include "paddle/utils/Interrupt.h"

namespace paddle {
namespace {

/// How many batches a pool grows beyond min_pool_size.
constexpr int64_t kMostGrowth = 64;

}  // namespace

Source::Source(std::string name, std::unique_ptr<Reader> reader, SampleCheck check,
               int64_t batchSize, Purpose purpose, std::unique_ptr<SourcePeers> peers)
    : name_(std::move(name)),
      reader_(std::move(reader)),
      check_(std::move(check)),
      batchSize_(batchSize),
      policy_(reader_->policy()),
      shuffles_(purpose != Purpose::kTestJob &&
                policy_.shuffle.value_or(purpose == Purpose::kTraining)),
      peers_(std::move(peers)) {
  // The cache holds everything anyway, and this way its first pass is drawn like any other.
  if (policy_.cache) policy_.poolSize = policy_.minPoolSize = PoolPolicy::kUnlimited;
  policy_.minPoolSize = std::min(policy_.minPoolSize, policy_.poolSize);
}

void Source::startPass(RandomKey key) {
  peers_ ? peers_->together([&] { restart(key); }) : restart(key);
}

void Source::restart(RandomKey key) {
  key_ = key;
  blocksTaken_ = 0;
  block_ = nullptr;
  readerIsDone_ = false;
  pool_.clear();
  poolWeight_ = drawn_ = 0;
  if (cacheIsComplete_) return;

  cache_.clear();
  // A pool that takes the whole pass mixes the entries by itself.
  const bool interleaves =
      shuffles_ && (policy_.takesGroups || policy_.minPoolSize != PoolPolicy::kUnlimited);
  reader_->start(interleaves ? std::optional(key["entries"].bits()) : std::nullopt, readerState_);
}

bool Source::next(Batch& batch) {
  if (!peers_) read(batch);
  const bool goesOn =
      peers_ ? peers_->readTogether([&] { read(batch); }, batch) : !batch.samples.empty();
  if (goesOn) fingerprint_ = key_[drawn_].bits();
  if (!goesOn && !policy_.cache) readerState_ = reader_->finalState();
  return goesOn;
}

void Source::read(Batch& batch) {
  batch.samples.clear();
  batch.size = 0;
  while (pool_.empty() && reader_->startNextGroup()) takeGroup();
  fillPool(wantedInPool());
  while (batch.size < batchSize_ && !pool_.empty()) {
    if (shuffles_) drawToFront();
    const int32_t weight = pool_.front().weight;
    if (!policy_.canOverBatchSize && batch.size > 0 && batch.size + weight > batchSize_) break;
    batch.samples.push_back(std::move(pool_.front()));
    pool_.pop_front();
    batch.size += weight;
    poolWeight_ -= weight;
    ++drawn_;
  }
  if (!batch.samples.empty()) throwIfInterrupted();
}

void Source::drawToFront() {
  // A large pool is not in cache, but a later draw is known already.
  constexpr size_t kAhead = 16;
  if (pool_.size() > kAhead)
    __builtin_prefetch(&pool_[kAhead + key_.below(pool_.size() - kAhead, drawn_ + kAhead)]);
  std::swap(pool_.front(), pool_[key_.below(pool_.size(), drawn_)]);
}

// In v1 a pool holds, beyond min_pool_size, however far the reader has got ahead. Here it gets
// ahead at a fixed pace.
int64_t Source::wantedInPool() const {
  if (!shuffles_) return batchSize_;
  if (policy_.refillsWhenLow) return poolWeight_ < batchSize_ ? policy_.poolSize : 0;
  const int64_t growth =
      std::min({drawn_, kMostGrowth * batchSize_, policy_.poolSize - policy_.minPoolSize});
  return std::max(batchSize_, policy_.minPoolSize + growth);
}

void Source::fillPool(int64_t weight) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  Clock::duration patience = std::chrono::seconds(5);

  while (poolWeight_ < weight && !readerIsDone_) {
    if (block_ && takenFromBlock_ < block_->size()) {
      const int32_t index = takenFromBlock_++;
      pool_.push_back({block_, index, block_->weights[index]});
      poolWeight_ += block_->weights[index];
      continue;
    }
    readerIsDone_ = !takeNextBlock();
    if (weight > batchSize_ && Clock::now() - start > patience) {
      patience *= 2;
      LOG(INFO) << "Still filling the shuffle pool from " << name_ << ": " << pool_.size()
                << " samples so far. A pool_size in @provider, without a cache, bounds it";
    }
  }
}

void Source::takeGroup() {
  readerIsDone_ = false;
  fillPool(PoolPolicy::kUnlimited);
  const auto used = static_cast<size_t>(policy_.usageRatio * static_cast<double>(pool_.size()));
  for (; pool_.size() > used; pool_.pop_back()) {
    if (shuffles_) std::swap(pool_.back(), pool_[key_.below(pool_.size(), drawn_++)]);
    poolWeight_ -= pool_.back().weight;
  }
}

bool Source::takeNextBlock() {
  throwIfInterrupted();
  takenFromBlock_ = 0;
  if (cacheIsComplete_) {
    // The cache keeps the block alive, so its samples need not count references.
    const SampleBlock* kept = blocksTaken_ < cache_.size() ? cache_[blocksTaken_++].get() : nullptr;
    block_ = {std::shared_ptr<void>(), kept};
    return kept != nullptr;
  }
  block_ = reader_->read();
  if (!block_) {
    cacheIsComplete_ = policy_.cache;
    return false;
  }
  check_(*block_);
  if (policy_.cache) cache_.push_back(block_);
  return true;
}

}  // namespace paddle
