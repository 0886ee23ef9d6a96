#pragma once

#include <chrono>

#include "paddle/base/StagedFiles.h"
#include "paddle/checkpoint/SaveDir.h"
#include "paddle/distributed/LocalSgd.h"
#include "paddle/optimizer/SgdThreadUpdater.h"
#include "paddle/trainer/Session.h"

namespace paddle {

/// Writes a run's checkpoints, and deletes the old ones that the options do not keep. All ranks
/// call it, and only rank 0 touches the files.
class CheckpointWriter {
 public:
  /// Locks the save_dir. Fails now for what would make a save fail later: a folder that is unusable
  /// or in use, or a parameter with the name of another file in a checkpoint.
  explicit CheckpointWriter(Session& session);

  /// Moves what this run would replace or outdate into a subfolder. Call it once the parameters are
  /// loaded. For the arguments, see SaveDir::ResumePoint.
  void archiveEarlierRuns(std::optional<SavedBestPass> best, bool dropsMetrics);
  /// Undoes that, for a run that fails before it has trained.
  void restoreEarlierRuns();

  /// Writes the resume file with the raw values and the optimizer's state, and v1's parameter files
  /// with the averaged values. The folder appears atomically. `localSgd` may be null.
  void write(const Path& folder, SgdThreadUpdater& updater, ResumeState state, LocalSgd* localSgd);
  /// The same for the best pass. Short passes may bring a new best faster than the disk can sync
  /// one. So with `mayWait`, one that comes soon after the last stays hidden, until a better one
  /// replaces it, its time has come, or another checkpoint is written.
  void writeBest(SgdThreadUpdater& updater, ResumeState state, LocalSgd* localSgd, bool mayWait);
  void publishBestIfDue();
  void publishBest();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kLongestWait{10};

  /// Null on the other ranks.
  std::unique_ptr<StagedFolder> stage(const Path& folder, SgdThreadUpdater& updater,
                                      ResumeState state, LocalSgd* localSgd, bool syncs);
  void requireUsableNames() const;
  void writeMetadata(const Path& folder, ResumeState& state, bool syncs) const;
  void removeOlder(const Path& folder) const;

  Session& session_;
  std::shared_ptr<SaveDir> saveDir_;  // Null on the other ranks.
  int64_t runStarted_;
  std::unique_ptr<StagedFolder> waitingBest_;  // Not synced.
  Clock::time_point bestIsDue_;
};

}  // namespace paddle
