#pragma once

#include <chrono>

#include "paddle/data/BlockStream.h"
#include "paddle/data/DataLoaderPeers.h"
#include "paddle/data/ExternalShuffle.h"
#include "paddle/data/FilesHash.h"
#include "paddle/data/ShuffleBuffer.h"

namespace paddle {

/// Who reads a source, which decides whether it is shuffled.
enum class LoaderMode { kTraining, kTestWhileTraining, kTestJob };

/// Batches from a reader, by way of the check, the pass cache and the pool. Which samples form a
/// batch depends on the data and the pass's key alone: not on how fast the reader is, on the
/// machine's memory, or on which passes this process has read before.
class DataLoader {
 public:
  /// `name` is that of the list, for messages.
  DataLoader(std::string name, std::unique_ptr<Reader> reader, PoolPolicy policy,
             SampleValidator check, int64_t batchSize, LoaderMode mode,
             std::unique_ptr<DataLoaderPeers> peers = nullptr);

  const std::string& name() const { return name_; }
  std::vector<Type> slots() const { return blocks_.reader().slots(); }
  void setIdLimits(std::vector<std::vector<IdLimit>> limits) {
    blocks_.check().idLimits = std::move(limits);
  }

  void startPass(RandomKey key);
  /// False once the pass is over on every rank; until then, one rank's batch may be empty. It must
  /// not outlive the source. Throws Interrupted if the program has been asked to stop.
  bool next(Batch& batch);

  /// The size of the batches still to come in this pass, once the reader has got to its end.
  std::optional<int64_t> samplesLeft() const;

  /// A hash of the samples that have been read for this pass's batches so far, and of their order.
  /// For training data in files it covers the rest of the pass too. A batch that `next` did not
  /// return does not count. Checkpoints store it, and it depends on where readers end their blocks.
  uint64_t fingerprint() const { return fingerprint_; }

  /// What a new process needs, to read this pass again or, if it is over, the next one.
  const std::string& readerState() const { return readerState_; }
  void setReaderState(std::string state) { readerState_ = std::move(state); }

 private:
  using Clock = std::chrono::steady_clock;

  void restart(RandomKey key);
  void read(Batch& batch);
  void prepareBatch();
  bool hasSample();
  bool startNextGroup();

  // A window, or no shuffling.
  int64_t wantedInWindow() const;
  void fillWindow(int64_t weight);

  // The whole pass or group.
  void takeAll();
  void spill(std::vector<SharedBlock> taken);
  void startBuckets();
  void takeBuckets();

  void startWaiting();
  void explainLongWait(int64_t samples);

  std::string name_;
  BlockStream blocks_;
  int64_t batchSize_;
  PoolPolicy policy_;
  bool shuffles_;
  bool interleaves_ = false;
  bool takesAll_ = false;
  bool hashesFiles_ = false;  // For the part of a pass that has not been read yet.
  FilesHash filesHash_;
  std::string readerState_;
  std::unique_ptr<DataLoaderPeers> peers_;  // Null on one machine.

  std::unique_ptr<ExternalShuffle> buckets_;  // Null unless the pass or group was too large.

  // The pass in progress.
  RandomKey key_;
  ShuffleBuffer pool_;
  bool readerIsDone_ = false;
  int64_t quota_ = 0;  // How many more samples usageRatio allows.
  uint64_t fingerprint_ = 0;

  // What a window is being filled from, and what it has taken since it was last compacted.
  SharedBlock block_;
  int32_t takenFromBlock_ = 0;
  int64_t samplesSinceCompacting_ = 0;
  int64_t footprintSinceCompacting_ = 0;

  Clock::time_point waitingSince_;
  Clock::duration patience_{};
};

}  // namespace paddle
