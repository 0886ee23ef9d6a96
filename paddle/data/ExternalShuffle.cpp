#include "paddle/data/ExternalShuffle.h"

#include <array>
#include <cstring>
#include <numeric>

#include "paddle/base/Interrupt.h"
#include "paddle/data/ShuffleBuffer.h"

namespace paddle {
namespace {

constexpr int kBuckets = 128;
constexpr int64_t kChunkBytes = 64 << 10;

/// Appends sample i of `from` to `to[choices[i]]`.
void scatter(const HostTensor& from, std::span<const uint8_t> choices,
             const std::array<HostTensor*, kBuckets>& to) {
  const TensorType& type = from.type;
  const int64_t count = std::ssize(choices);
  if (type.level == SequenceLevel::kRow && type.kind == TensorKind::kId) {
    for (int64_t i = 0; i < count; ++i) to[choices[i]]->ids.push_back(from.ids[i]);
  } else if (type.level == SequenceLevel::kRow && type.isDense()) {
    const float* row = from.values.data();
    for (int64_t i = 0; i < count; ++i, row += type.width) {
      std::vector<float>& values = to[choices[i]]->values;
      values.insert(values.end(), row, row + type.width);
    }
  } else {
    for (int64_t i = 0; i < count; ++i) to[choices[i]]->append(from, i);
  }
}

/// Writes each array, prefixed by its length.
void serialize(const SampleBlock& block, std::string& bytes) {
  bytes.clear();
  forEachArray(block, [&](const auto& array) {
    const size_t count = array.size();
    bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
    bytes.append(reinterpret_cast<const char*>(array.data()), std::span(array).size_bytes());
  });
}

void deserialize(const char* bytes, SampleBlock& block) {
  forEachArray(block, [&](auto& array) {
    size_t count = 0;
    std::memcpy(&count, bytes, sizeof count);
    array.resize(count);
    const size_t size = std::span(array).size_bytes();
    if (size > 0) std::memcpy(array.data(), bytes + sizeof count, size);
    bytes += sizeof count + size;
  });
}

int64_t weightOf(const SampleBlock& block) {
  return std::accumulate(block.weights.begin(), block.weights.end(), int64_t{0});
}

}  // namespace

ExternalShuffle::ExternalShuffle(std::vector<TensorType> slots, RandomKey key,
                                 int64_t maxBucketBytes)
    : slots_(std::move(slots)),
      key_(key),
      maxBucketBytes_(maxBucketBytes),
      buckets_(kBuckets, {.tail = emptyBlock(slots_)}) {}

void ExternalShuffle::add(const SampleBlock& block) {
  throwIfInterrupted();
  choices_.resize(block.size());
  for (int32_t i = 0; i < block.size(); ++i) {
    const uint64_t choice = key_.below(kBuckets, samples_ + i);
    choices_[i] = static_cast<uint8_t>(choice);
    buckets_[choice].tail.weights.push_back(block.weights[i]);
  }
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    std::array<HostTensor*, kBuckets> columns{};
    for (int i = 0; i < kBuckets; ++i) columns[i] = &buckets_[i].tail.slots[slot];
    scatter(block.slots[slot], choices_, columns);
  }
  samples_ += block.size();
  weight_ += weightOf(block);
  bytesSinceWriting_ += bytesOf(block);
  if (bytesSinceWriting_ > kBuckets * kChunkBytes / 8) writeFullTails();
}

void ExternalShuffle::writeFullTails() {
  bytesSinceWriting_ = 0;
  for (Bucket& bucket : buckets_) {
    SampleBlock& tail = bucket.tail;
    const int64_t bytes = bytesOf(tail);
    if (bytes < kChunkBytes) continue;
    if (!file_) file_.emplace();
    serialize(tail, bytes_);
    bucket.chunks.push_back(file_->append(bytes_));
    bucket.samplesInChunks += tail.size();
    bucket.footprintOfChunks += footprintOf(tail);

    for (HostTensor& column : tail.slots) column.clear();
    tail.weights.clear();
    // Otherwise every bucket would keep the capacity that the largest samples needed.
    if (bytes > 2 * kChunkBytes) shrinkToFit(tail);
  }
}

void ExternalShuffle::start(RandomKey key) {
  orderKey_ = key;
  unread_.resize(kBuckets);
  std::iota(unread_.begin(), unread_.end(), 0);
  fisherYatesShuffle(unread_, key);
  subBuckets_ = nullptr;
  weightLeft_ = weight_;
}

std::vector<SharedBlock> ExternalShuffle::nextBucket() {
  std::vector<SharedBlock> blocks;
  while (blocks.empty() && (subBuckets_ || !unread_.empty())) {
    blocks = subBuckets_ ? subBuckets_->nextBucket() : readBucket();
    if (subBuckets_ && subBuckets_->unread_.empty() && !subBuckets_->subBuckets_)
      subBuckets_ = nullptr;
  }
  for (const SharedBlock& block : blocks) weightLeft_ -= weightOf(*block);
  return blocks;
}

/// Reads the next bucket. The result is empty if the bucket is, or if it was too large and has been
/// split.
std::vector<SharedBlock> ExternalShuffle::readBucket() {
  const Bucket& bucket = buckets_[unread_.back()];
  unread_.pop_back();
  if (bucket.footprintOfChunks + footprintOf(bucket.tail) > maxBucketBytes_ &&
      bucket.samplesInChunks + bucket.tail.size() > 1) {
    split(bucket);
    return {};
  }
  std::vector<SharedBlock> blocks;
  for (const Range chunk : bucket.chunks) blocks.push_back(readChunk(chunk));
  if (bucket.tail.size() > 0) blocks.push_back(std::make_shared<SampleBlock>(bucket.tail));
  if (!unread_.empty()) {
    for (const Range chunk : buckets_[unread_.back()].chunks) file_->readAhead(chunk);
  }
  return blocks;
}

void ExternalShuffle::split(const Bucket& bucket) {
  const RandomKey key = orderKey_["parts"][unread_.size()];
  subBuckets_ = std::make_unique<ExternalShuffle>(slots_, key["buckets"], maxBucketBytes_);
  for (const Range chunk : bucket.chunks) subBuckets_->add(*readChunk(chunk));
  subBuckets_->add(bucket.tail);
  subBuckets_->start(key["order"]);
}

SharedBlock ExternalShuffle::readChunk(Range chunk) {
  throwIfInterrupted();
  file_->read(chunk, bytes_);
  auto block = std::make_shared<SampleBlock>(emptyBlock(slots_));
  deserialize(bytes_.data(), *block);
  return block;
}

}  // namespace paddle
