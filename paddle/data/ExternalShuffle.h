#pragma once

#include <optional>

#include "paddle/base/Random.h"
#include "paddle/data/Blocks.h"
#include "paddle/data/ScratchFile.h"

namespace paddle {

/// The first half of a shuffle of more samples than memory holds, by Rao and Sandelius's method.
/// Each sample goes to a random bucket, and the buckets come back one at a time. If the caller
/// shuffles each of them, every order of the whole is as likely as any other.
///
/// A bucket is a list of chunks in one temporary file, and a last chunk in memory.
class ExternalShuffle {
 public:
  /// `key` chooses the buckets. One whose footprint is above `largestBucket` is split as it is
  /// read.
  ExternalShuffle(std::vector<Type> slots, RandomKey key, int64_t largestBucket);

  void add(const SampleBlock& block);
  int64_t samples() const { return samples_; }

  /// Begins to read, with the buckets in an order that `key` chooses. It may be called again.
  void start(RandomKey key);
  /// Empty once all have been read.
  std::vector<SharedBlock> nextBucket();
  /// That of the samples that have not been read yet.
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
  std::vector<SharedBlock> takeBucket();
  void split(const Bucket& bucket);

  std::vector<Type> slots_;
  RandomKey key_;
  int64_t largestBucket_;
  std::vector<Bucket> buckets_;
  std::optional<ScratchFile> file_;  // Made when the first chunk is full.
  std::string buffer_;
  std::vector<uint8_t> choices_;
  int64_t samples_ = 0;
  int64_t weight_ = 0;
  int64_t bytesSinceWriting_ = 0;

  // The reading in progress.
  RandomKey orderKey_;
  std::vector<int> unread_;                 // The next is at the back.
  std::unique_ptr<ExternalShuffle> parts_;  // Of the bucket that was split last.
  int64_t weightLeft_ = 0;
};

}  // namespace paddle
