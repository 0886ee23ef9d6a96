#pragma once

#include <optional>

#include "paddle/base/Random.h"
#include "paddle/data/Blocks.h"
#include "paddle/data/ScratchFile.h"

namespace paddle {

/// An out-of-core shuffle, by the Rao-Sandelius method. Each sample is scattered to a random
/// bucket, and the buckets are read back one at a time. If the caller shuffles each bucket, the
/// result is a uniformly random permutation.
///
/// A bucket is a list of chunks in one temporary file, plus a last chunk (its tail) in memory.
class ExternalShuffle {
 public:
  /// `key` assigns samples to buckets. A bucket whose footprint exceeds `maxBucketBytes` is split
  /// recursively when it is read.
  ExternalShuffle(std::vector<TensorType> slots, RandomKey key, int64_t maxBucketBytes);

  void add(const SampleBlock& block);
  int64_t samples() const { return samples_; }

  /// Starts reading, in a bucket order that depends on `key`. It may be called once for each pass.
  void start(RandomKey key);
  /// The next bucket's blocks. Empty after the last.
  std::vector<SharedBlock> nextBucket();
  /// The total weight of the unread samples.
  int64_t weightLeft() const { return weightLeft_; }

 private:
  struct Bucket {
    std::vector<Range> chunks;
    int64_t samplesInChunks = 0;
    int64_t footprintOfChunks = 0;
    SampleBlock tail;
  };

  void writeFullTails();
  SharedBlock readChunk(Range chunk);
  std::vector<SharedBlock> readBucket();
  void split(const Bucket& bucket);

  std::vector<TensorType> slots_;
  RandomKey key_;
  int64_t maxBucketBytes_;
  std::vector<Bucket> buckets_;
  std::optional<ScratchFile> file_;  // Made when the first chunk is full.
  std::string bytes_;
  std::vector<uint8_t> choices_;
  int64_t samples_ = 0;
  int64_t weight_ = 0;
  int64_t bytesSinceWriting_ = 0;

  // The reading in progress.
  RandomKey orderKey_;
  std::vector<int> unread_;                      // The next is at the back.
  std::unique_ptr<ExternalShuffle> subBuckets_;  // The sub-buckets of an oversized bucket.
  int64_t weightLeft_ = 0;
};

}  // namespace paddle
