#pragma once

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

 private:
  void requireUsableNames() const;
  void writeMetadata(const Path& folder, ResumeState& state) const;
  void removeOlder(const Path& folder) const;

  Session& session_;
  std::shared_ptr<SaveDir> saveDir_;  // Null on the other ranks.
  int64_t runStarted_;
};

}  // namespace paddle
