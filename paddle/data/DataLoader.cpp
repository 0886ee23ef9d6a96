#include "paddle/data/DataLoader.h"

#include <glog/logging.h>

#include <utility>

#include "paddle/base/Interrupt.h"

namespace paddle {
namespace {

constexpr int64_t kUnlimited = PoolPolicy::kUnlimited;

/// How many batches a window grows beyond min_pool_size.
constexpr int64_t kMostGrowth = 64;

int64_t shareOf(int64_t samples, double ratio) {
  return static_cast<int64_t>(ratio * static_cast<double>(samples));
}

}  // namespace

DataLoader::DataLoader(std::string name, std::unique_ptr<Reader> reader, PoolPolicy policy,
                       SampleValidator check, int64_t batchSize, LoaderMode mode,
                       std::unique_ptr<DataLoaderPeers> peers)
    : name_(std::move(name)),
      blocks_(std::move(reader), std::move(check), policy.cache),
      batchSize_(batchSize),
      policy_(policy),
      shuffles_(mode != LoaderMode::kTestJob &&
                policy_.shuffle.value_or(mode == LoaderMode::kTraining)),
      peers_(std::move(peers)) {
  // The cache holds everything anyway, and this way its first pass is drawn like any other.
  if (policy_.cache) policy_.poolSize = policy_.minPoolSize = policy_.memory = kUnlimited;
  policy_.minPoolSize = std::min(policy_.minPoolSize, policy_.poolSize);
  const bool hasSize = policy_.minPoolSize != kUnlimited;
  // A pool without a size mixes the entries by itself.
  interleaves_ = shuffles_ && policy_.interleaves && (policy_.takesGroups || hasSize);
  takesAll_ = shuffles_ && (policy_.spills || !hasSize);
  hashesFiles_ =
      mode == LoaderMode::kTraining && policy_.readsFiles && !(takesAll_ && policy_.repeats);
}

void DataLoader::startPass(RandomKey key) {
  peers_ ? peers_->runOnAllRanks([&] { restart(key); }) : restart(key);
}

void DataLoader::restart(RandomKey key) {
  key_ = key;
  pool_.start(key);
  block_ = nullptr;
  fingerprint_ = 0;
  quota_ = kUnlimited;
  if (hashesFiles_) filesHash_.update(blocks_.check().entries);
  if (buckets_ && policy_.repeats) return startBuckets();

  buckets_ = nullptr;
  readerIsDone_ = policy_.takesGroups;
  blocks_.start(interleaves_ ? std::optional(key["entries"].bits()) : std::nullopt, readerState_);
}

bool DataLoader::next(Batch& batch) {
  if (!peers_) read(batch);
  const bool goesOn =
      peers_ ? peers_->readOnAllRanks([&] { read(batch); }, batch) : !batch.samples.empty();
  if (goesOn) fingerprint_ = key_[filesHash_.value()][blocks_.hash()][pool_.drawn()].bits();
  if (!goesOn && !policy_.cache) readerState_ = blocks_.reader().finalState();
  return goesOn;
}

std::optional<int64_t> DataLoader::samplesLeft() const {
  if (!readerIsDone_ || (buckets_ && policy_.usageRatio < 1)) return std::nullopt;
  return pool_.weight() + (buckets_ ? buckets_->weightLeft() : 0);
}

void DataLoader::read(Batch& batch) {
  batch.samples.clear();
  batch.size = 0;
  prepareBatch();
  while (batch.size < batchSize_ && hasSample()) {
    if (shuffles_) pool_.drawToFront();
    const int32_t weight = pool_.front().weight;
    if (!policy_.canOverBatchSize && batch.size > 0 && batch.size + weight > batchSize_) break;
    batch.samples.push_back(pool_.takeFront());
    batch.size += weight;
    --quota_;
  }
  if (!batch.samples.empty()) throwIfInterrupted();
}

void DataLoader::prepareBatch() {
  do {
    if (!readerIsDone_) takesAll_ ? takeAll() : fillWindow(wantedInWindow());
  } while (!hasSample() && startNextGroup());
}

// Buckets are taken only once the pool is empty, so that no old block stays for a few samples.
bool DataLoader::hasSample() {
  if (quota_ == 0) return false;
  if (pool_.empty() && buckets_) takeBuckets();
  return !pool_.empty();
}

bool DataLoader::startNextGroup() {
  if (!policy_.takesGroups) return false;
  // Ranks that deal the samples among them must all read what usageRatio leaves out.
  while (!readerIsDone_) readerIsDone_ = !blocks_.next();
  pool_.clear();
  block_ = nullptr;
  const std::optional<int64_t> samples = blocks_.reader().startNextGroup();
  if (!samples) return false;
  buckets_ = nullptr;
  readerIsDone_ = false;
  quota_ =
      shuffles_ || policy_.usageRatio == 1 ? kUnlimited : shareOf(*samples, policy_.usageRatio);
  return true;
}

// In v1 a pool holds, beyond min_pool_size, however far the reader has got ahead. Here it gets
// ahead at a fixed pace.
int64_t DataLoader::wantedInWindow() const {
  if (!shuffles_) return batchSize_;
  if (policy_.refillsWhenLow) return pool_.weight() < batchSize_ ? policy_.poolSize : 0;
  const int64_t growth =
      std::min({pool_.drawn(), kMostGrowth * batchSize_, policy_.poolSize - policy_.minPoolSize});
  return std::max(batchSize_, policy_.minPoolSize + growth);
}

void DataLoader::fillWindow(int64_t weight) {
  startWaiting();
  while (pool_.weight() < weight && !readerIsDone_) {
    if (block_ && takenFromBlock_ < block_->size()) {
      pool_.add(block_, takenFromBlock_++);
      ++samplesSinceCompacting_;
      continue;
    }
    block_ = blocks_.next();
    takenFromBlock_ = 0;
    readerIsDone_ = !block_;
    if (block_) footprintSinceCompacting_ += footprintOf(*block_);
    if (weight > batchSize_) explainLongWait(pool_.size());
  }

  // Each sample is copied about once, and the blocks take at most about twice the window.
  const bool slides = shuffles_ && !policy_.refillsWhenLow && pool_.drawn() > 0;
  if (slides && samplesSinceCompacting_ > pool_.size() &&
      footprintSinceCompacting_ > policy_.memory / 8) {
    pool_.compact();
    samplesSinceCompacting_ = footprintSinceCompacting_ = 0;
  }
  if (pool_.drawn() == 0) samplesSinceCompacting_ = footprintSinceCompacting_ = 0;
}

void DataLoader::takeAll() {
  startWaiting();
  std::vector<SharedBlock> taken;
  int64_t samples = 0;
  int64_t footprint = 0;
  while (SharedBlock block = blocks_.next()) {
    samples += block->size();
    footprint += footprintOf(*block);
    taken.push_back(std::move(block));
    if (samples > policy_.poolSize || footprint > policy_.memory) return spill(std::move(taken));
    explainLongWait(samples);
  }
  readerIsDone_ = true;
  pool_.add(taken);
  pool_.thinTo(shareOf(samples, policy_.usageRatio));
}

void DataLoader::spill(std::vector<SharedBlock> taken) {
  // Buckets that serve every pass must not depend on which pass fills them, or a resumed run would
  // have others.
  if (policy_.repeats && interleaves_ && blocks_.check().entries.size() > 1) {
    taken.clear();
    blocks_.start(std::nullopt, readerState_);
    blocks_.reader().startNextGroup();
  }
  const RandomKey key = policy_.repeats ? RandomKey() : key_[pool_.drawn()];
  auto buckets = std::make_unique<ExternalShuffle>(slots(), key["buckets"], policy_.memory / 2);
  for (SharedBlock& block : taken) buckets->add(*std::exchange(block, nullptr));
  while (const SharedBlock block = blocks_.next()) {
    buckets->add(*block);
    explainLongWait(buckets->samples());
  }
  buckets_ = std::move(buckets);
  startBuckets();
}

void DataLoader::startBuckets() {
  readerIsDone_ = true;
  if (policy_.usageRatio < 1) quota_ = shareOf(buckets_->samples(), policy_.usageRatio);
  buckets_->start(key_["order of buckets"][pool_.drawn()]);
}

// Small buckets are pooled several at a time, so that a sample meets others in each pass.
void DataLoader::takeBuckets() {
  constexpr int64_t kEnoughSamples = 32 << 10;
  int64_t footprint = 0;
  while (pool_.size() < std::min(kEnoughSamples, policy_.poolSize) &&
         footprint <= policy_.memory / 8) {
    const std::vector<SharedBlock> bucket = buckets_->nextBucket();
    if (bucket.empty()) return;
    for (const SharedBlock& block : bucket) footprint += footprintOf(*block);
    pool_.add(bucket);
  }
}

void DataLoader::startWaiting() {
  waitingSince_ = Clock::now();
  patience_ = std::chrono::seconds(5);
}

void DataLoader::explainLongWait(int64_t samples) {
  if (Clock::now() - waitingSince_ < patience_) return;
  patience_ *= 2;
  LOG(INFO) << "Still reading " << name_ << " to shuffle it: " << samples << " samples so far"
            << (policy_.readsFiles || !takesAll_
                    ? ""
                    : ". With a pool_size in @provider, and no cache, training starts before the "
                      "provider ends");
}

}  // namespace paddle
