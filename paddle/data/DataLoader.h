#pragma once

#include <chrono>

#include "paddle/data/BlockStream.h"
#include "paddle/data/DataLoaderPeers.h"
#include "paddle/data/ExternalShuffle.h"
#include "paddle/data/FileList.h"
#include "paddle/data/ShuffleBuffer.h"

namespace paddle {

/// What the batches are for. Training shuffles by default, a test during training does not, and a
/// test job never does.
enum class LoaderMode { kTraining, kTestWhileTraining, kTestJob };

/// The data loader: turns a dataset reader's samples into shuffled batches.
///
/// Blocks go from the DatasetReader through a BlockStream (validation and caching) into a
/// ShuffleBuffer, from which batches are drawn. A pass that is too large for memory goes through an
/// ExternalShuffle first. Prefetching is the reader's job; see ProviderReader and
/// PrefetchingReader.
///
/// Batches depend only on the data and the pass's key: not on the reader's speed, the machine's
/// memory, or the passes that this process has read before. Make one with `openDataLoader`.
class DataLoader {
 public:
  /// `name` identifies the file list in messages.
  DataLoader(std::string name, std::unique_ptr<DatasetReader> reader, LoaderOptions options,
             SampleValidator validator, int64_t batchSize, LoaderMode mode,
             std::unique_ptr<DataLoaderPeers> peers = nullptr);

  const std::string& name() const { return name_; }
  std::vector<TensorType> slots() const { return blocks_.reader().slots(); }
  void setIdLimits(std::vector<std::vector<IdLimit>> limits) {
    blocks_.validator().idLimits = std::move(limits);
  }

  /// The number of the pass that is about to start. A cache has a shuffle window only in pass 0.
  void setPass(int pass) { isFirstPass_ = pass == 0; }
  void startPass(RandomKey key);
  /// Fills `batch`, which must not outlive the loader. Returns false once the pass is over on every
  /// rank; until then, one rank's batch may be empty. Throws Interrupted if the program has been
  /// asked to stop.
  bool next(Batch& batch);

  /// The total size of this pass's remaining batches. Unknown until the reader has reached its end.
  std::optional<int64_t> samplesLeft() const;

  /// An order-sensitive hash of the samples read for this pass's batches so far, by which a resumed
  /// run detects changed data. For training data in files it covers the rest of the pass too. A
  /// batch that `next` did not return does not count. It is stored in checkpoints and depends on
  /// block boundaries, so readers must not change those.
  uint64_t fingerprint() const { return fingerprint_; }

  /// The state that a new process needs to repeat this pass or, if it is over, to read the next.
  const std::string& readerState() const { return readerState_; }
  void setReaderState(std::string state) { readerState_ = std::move(state); }

 private:
  using Clock = std::chrono::steady_clock;

  void restart(RandomKey key);
  void read(Batch& batch);
  void prepareBatch();
  bool hasSample();
  bool startNextGroup();

  // Streaming: a sliding shuffle window, or no shuffling.
  int64_t targetWindowSize() const;
  void fillWindow(int64_t weight);

  // A full shuffle of the pass or group, in memory or on disk.
  void loadAll();
  void spill(std::vector<SharedBlock> taken);
  void startBuckets();
  void loadBuckets();

  void startWaitTimer();
  void logIfSlow(int64_t samples);

  std::string name_;
  BlockStream blocks_;
  int64_t batchSize_;
  LoaderOptions options_;
  bool shuffles_;
  bool interleaves_ = false;
  bool shufflesFully_ = false;
  bool isFirstPass_ = true;
  bool hashesFiles_ = false;  // So the fingerprint covers the unread part of a pass.
  FilesHash filesHash_;
  std::string readerState_;
  std::unique_ptr<DataLoaderPeers> peers_;  // Null on one machine.

  std::unique_ptr<ExternalShuffle> buckets_;  // Null while the pass or group fits in memory.

  // The pass in progress.
  RandomKey key_;
  ShuffleBuffer buffer_;
  bool readerIsDone_ = false;
  int64_t quota_ = 0;  // How many more samples usageRatio allows.
  uint64_t fingerprint_ = 0;

  // The block that is filling the window, and how much was added since the last compaction.
  SharedBlock block_;
  int32_t takenFromBlock_ = 0;
  int64_t samplesSinceCompacting_ = 0;
  int64_t footprintSinceCompacting_ = 0;

  Clock::time_point waitingSince_;
  Clock::duration logInterval_{};
};

}  // namespace paddle
