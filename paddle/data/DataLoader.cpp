#include "paddle/data/DataLoader.h"

#include <glog/logging.h>

#include <utility>

#include "paddle/base/Interrupt.h"

namespace paddle {
namespace {

constexpr int64_t kUnlimited = LoaderOptions::kUnlimited;

/// How far a shuffle window may grow beyond min_pool_size, in batches.
constexpr int64_t kMaxWindowGrowth = 64;

int64_t fractionOf(int64_t samples, double ratio) {
  return static_cast<int64_t>(ratio * static_cast<double>(samples));
}

}  // namespace

DataLoader::DataLoader(std::string name, std::unique_ptr<DatasetReader> reader,
                       LoaderOptions options, SampleValidator validator, int64_t batchSize,
                       LoaderMode mode, std::unique_ptr<DataLoaderPeers> peers)
    : name_(std::move(name)),
      blocks_(std::move(reader), std::move(validator), options.cache),
      batchSize_(batchSize),
      options_(options),
      shuffles_(mode != LoaderMode::kTestJob &&
                options_.shuffle.value_or(mode == LoaderMode::kTraining)),
      peers_(std::move(peers)) {
  // A cache holds all samples anyway, so only a minPoolSize gives its first pass a window.
  if (options_.cache) options_.poolSize = options_.memory = kUnlimited;
  options_.minPoolSize = std::min(options_.minPoolSize, options_.poolSize);
  const bool hasSize = options_.minPoolSize != kUnlimited;
  // An unbounded buffer mixes the entries without interleaving.
  interleaves_ = shuffles_ && options_.interleaves && (options_.hasGroups || hasSize);
  shufflesFully_ = shuffles_ && (options_.spills || !hasSize);
  hashesFiles_ =
      mode == LoaderMode::kTraining && options_.readsFiles && !(shufflesFully_ && options_.repeats);
}

void DataLoader::startPass(RandomKey key) {
  peers_ ? peers_->runOnAllRanks([&] { restart(key); }) : restart(key);
}

void DataLoader::restart(RandomKey key) {
  key_ = key;
  buffer_.start(key);
  block_ = nullptr;
  fingerprint_ = 0;
  quota_ = kUnlimited;
  if (hashesFiles_) filesHash_.update(blocks_.validator().entries);
  if (buckets_ && options_.repeats) return startBuckets();

  buckets_ = nullptr;
  readerIsDone_ = options_.hasGroups;
  // A cache must not depend on which pass filled it, or a resumed run would differ.
  const RandomKey entries = (options_.cache ? RandomKey() : key)["entries"];
  blocks_.start(interleaves_ ? std::optional(entries.bits()) : std::nullopt, readerState_);
}

bool DataLoader::next(Batch& batch) {
  if (!peers_) read(batch);
  const bool goesOn =
      peers_ ? peers_->readOnAllRanks([&] { read(batch); }, batch) : !batch.samples.empty();
  if (goesOn) fingerprint_ = key_[filesHash_.value()][blocks_.hash()][buffer_.drawn()].bits();
  if (!goesOn && !options_.cache) readerState_ = blocks_.reader().finalState();
  return goesOn;
}

std::optional<int64_t> DataLoader::samplesLeft() const {
  if (!readerIsDone_ || (buckets_ && options_.usageRatio < 1)) return std::nullopt;
  return buffer_.weight() + (buckets_ ? buckets_->weightLeft() : 0);
}

void DataLoader::read(Batch& batch) {
  batch.samples.clear();
  batch.size = 0;
  prepareBatch();
  while (batch.size < batchSize_ && hasSample()) {
    if (shuffles_) buffer_.drawToFront();
    const int32_t weight = buffer_.front().weight;
    if (!options_.canOverBatchSize && batch.size > 0 && batch.size + weight > batchSize_) break;
    batch.samples.push_back(buffer_.takeFront());
    batch.size += weight;
    --quota_;
  }
  if (!batch.samples.empty()) throwIfInterrupted();
}

void DataLoader::prepareBatch() {
  const bool loadsAll = shufflesFully_ || (shuffles_ && options_.cache && !isFirstPass_);
  do {
    if (!readerIsDone_) loadsAll ? loadAll() : fillWindow(targetWindowSize());
  } while (!hasSample() && startNextGroup());
}

// Buckets are loaded only when the buffer is empty, so a few samples never keep old blocks alive.
bool DataLoader::hasSample() {
  if (quota_ == 0) return false;
  if (buffer_.empty() && buckets_) loadBuckets();
  return !buffer_.empty();
}

bool DataLoader::startNextGroup() {
  if (!options_.hasGroups) return false;
  // Read on past what usageRatio leaves out, so that sharded ranks stay aligned.
  while (!readerIsDone_) readerIsDone_ = !blocks_.next();
  buffer_.clear();
  block_ = nullptr;
  const std::optional<int64_t> samples = blocks_.reader().startNextGroup();
  if (!samples) return false;
  buckets_ = nullptr;
  readerIsDone_ = false;
  quota_ = shuffles_ || options_.usageRatio == 1 ? kUnlimited
                                                 : fractionOf(*samples, options_.usageRatio);
  return true;
}

// In v1 the pool holds min_pool_size samples plus whatever the reader thread has got ahead. Here it
// grows at a fixed rate, so that the order does not depend on timing.
int64_t DataLoader::targetWindowSize() const {
  if (!shuffles_) return batchSize_;
  if (options_.refillsWhenLow) return buffer_.weight() < batchSize_ ? options_.poolSize : 0;
  const int64_t growth = std::min(
      {buffer_.drawn(), kMaxWindowGrowth * batchSize_, options_.poolSize - options_.minPoolSize});
  return std::max(batchSize_, options_.minPoolSize + growth);
}

void DataLoader::fillWindow(int64_t weight) {
  startWaitTimer();
  while (buffer_.weight() < weight && !readerIsDone_) {
    if (block_ && takenFromBlock_ < block_->size()) {
      buffer_.add(block_, takenFromBlock_++);
      ++samplesSinceCompacting_;
      continue;
    }
    block_ = blocks_.next();
    takenFromBlock_ = 0;
    readerIsDone_ = !block_;
    if (block_) footprintSinceCompacting_ += footprintOf(*block_);
    if (weight > batchSize_) logIfSlow(buffer_.size());
  }

  // Compacting at this rate copies each sample about once, and keeps memory within about twice the
  // window.
  const bool slides = shuffles_ && !options_.refillsWhenLow && buffer_.drawn() > 0;
  if (slides && samplesSinceCompacting_ > buffer_.size() &&
      footprintSinceCompacting_ > options_.memory / 8) {
    buffer_.compact();
    samplesSinceCompacting_ = footprintSinceCompacting_ = 0;
  }
  if (buffer_.drawn() == 0) samplesSinceCompacting_ = footprintSinceCompacting_ = 0;
}

void DataLoader::loadAll() {
  startWaitTimer();
  std::vector<SharedBlock> taken;
  int64_t samples = 0;
  int64_t footprint = 0;
  while (SharedBlock block = blocks_.next()) {
    samples += block->size();
    footprint += footprintOf(*block);
    taken.push_back(std::move(block));
    if (samples > options_.poolSize || footprint > options_.memory) return spill(std::move(taken));
    logIfSlow(samples);
  }
  readerIsDone_ = true;
  buffer_.add(taken);
  buffer_.subsample(fractionOf(samples, options_.usageRatio));
}

void DataLoader::spill(std::vector<SharedBlock> taken) {
  // Buckets that are reused by every pass must not depend on which pass filled them, or a resumed
  // run would differ. So the entries are read again, in order.
  if (options_.repeats && interleaves_ && blocks_.validator().entries.size() > 1) {
    taken.clear();
    blocks_.start(std::nullopt, readerState_);
    blocks_.reader().startNextGroup();
  }
  const RandomKey key = options_.repeats ? RandomKey() : key_[buffer_.drawn()];
  auto buckets = std::make_unique<ExternalShuffle>(slots(), key["buckets"], options_.memory / 2);
  for (SharedBlock& block : taken) buckets->add(*std::exchange(block, nullptr));
  while (const SharedBlock block = blocks_.next()) {
    buckets->add(*block);
    logIfSlow(buckets->samples());
  }
  buckets_ = std::move(buckets);
  startBuckets();
}

void DataLoader::startBuckets() {
  readerIsDone_ = true;
  if (options_.usageRatio < 1) quota_ = fractionOf(buckets_->samples(), options_.usageRatio);
  buckets_->start(key_["order of buckets"][buffer_.drawn()]);
}

// Small buckets are loaded several at a time, so that a sample has different neighbours in each
// pass.
void DataLoader::loadBuckets() {
  constexpr int64_t kTargetSamples = 32 << 10;
  int64_t footprint = 0;
  while (buffer_.size() < std::min(kTargetSamples, options_.poolSize) &&
         footprint <= options_.memory / 8) {
    const std::vector<SharedBlock> bucket = buckets_->nextBucket();
    if (bucket.empty()) return;
    for (const SharedBlock& block : bucket) footprint += footprintOf(*block);
    buffer_.add(bucket);
  }
}

void DataLoader::startWaitTimer() {
  waitingSince_ = Clock::now();
  logInterval_ = std::chrono::seconds(5);
}

void DataLoader::logIfSlow(int64_t samples) {
  if (Clock::now() - waitingSince_ < logInterval_) return;
  logInterval_ *= 2;
  LOG(INFO) << "Still reading " << name_ << " to shuffle it: " << samples << " samples so far"
            << (options_.readsFiles || !shufflesFully_
                    ? ""
                    : ". With a min_pool_size in @provider, training starts before the provider "
                      "ends");
}

}  // namespace paddle
