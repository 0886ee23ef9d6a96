#pragma once

#include <deque>

#include "paddle/data/Reader.h"
#include "paddle/data/SampleCheck.h"
#include "paddle/data/SourcePeers.h"
#include "paddle/utils/Random.h"

namespace paddle {

/// Who reads a source, which decides whether it is shuffled.
enum class Purpose { kTraining, kTestWhileTraining, kTestJob };

/// Batches from a reader, by way of the check, the pool and the pass cache. Which samples form a
/// batch depends on the pass's key alone, and never on how fast the reader is.
class Source {
 public:
  /// `name` is that of the list, for messages.
  Source(std::string name, std::unique_ptr<Reader> reader, SampleCheck check, int64_t batchSize,
         Purpose purpose, std::unique_ptr<SourcePeers> peers = nullptr);

  const std::string& name() const { return name_; }
  std::vector<Type> slots() const { return reader_->slots(); }
  void limitIds(std::vector<std::vector<IdLimit>> limits) { check_.idLimits = std::move(limits); }

  void startPass(RandomKey key);
  /// False once the pass is over on every rank; until then, one rank's batch may be empty. It must
  /// not outlive the source. Throws Interrupted if the program has been asked to stop.
  bool next(Batch& batch);

  /// The size of the batches still to come in this pass, once the reader has got to its end.
  std::optional<int64_t> samplesLeft() const {
    return readerIsDone_ ? std::optional(poolWeight_) : std::nullopt;
  }

  /// A hash of the samples that have been read for this pass's batches so far, and of their order.
  /// A batch that `next` did not return does not count. Only a training source has one.
  uint64_t fingerprint() const { return fingerprint_; }

  /// What a new process needs, to read this pass again or, if it is over, the next one.
  const std::string& readerState() const { return readerState_; }
  void setReaderState(std::string state) { readerState_ = std::move(state); }

 private:
  void drawToFront();
  void restart(RandomKey key);
  void read(Batch& batch);
  int64_t wantedInPool() const;
  void fillPool(int64_t weight);
  void takeGroup();
  bool takeNextBlock();

  std::string name_;
  std::unique_ptr<Reader> reader_;
  SampleCheck check_;
  int64_t batchSize_;
  PoolPolicy policy_;
  bool shuffles_;
  std::string readerState_;
  std::unique_ptr<SourcePeers> peers_;  // Null on one machine.

  std::vector<std::shared_ptr<const SampleBlock>> cache_;
  bool cacheIsComplete_ = false;

  // The pass in progress.
  RandomKey key_;
  size_t blocksTaken_ = 0;
  std::shared_ptr<const SampleBlock> block_;
  int32_t takenFromBlock_ = 0;
  bool readerIsDone_ = false;
  std::deque<Sample> pool_;
  int64_t poolWeight_ = 0;
  int64_t drawn_ = 0;
  uint64_t fingerprint_ = 0;
};

}  // namespace paddle
