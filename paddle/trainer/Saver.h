#pragma once

#include "paddle/checkpoint/SaveDir.h"
#include "paddle/distributed/LocalSgd.h"
#include "paddle/optimizer/SgdThreadUpdater.h"
#include "paddle/trainer/Session.h"

namespace paddle {

/// Writes a run's checkpoints, and deletes those that the flags do not keep. All ranks call it, and
/// rank 0 touches the files.
class Saver {
 public:
  /// Takes the save_dir. Refuses now what would make a save fail later: a folder that is unusable
  /// or in use, or a parameter whose name is that of another file in a checkpoint.
  explicit Saver(Session& session);

  /// Once the starting values are loaded: moves aside what the run would replace or outdate.
  /// For the arguments, see SaveDir::ResumePoint.
  void begin(std::optional<SavedBestPass> best = std::nullopt, bool dropsMetrics = false);
  /// Undoes that, for a run that fails before it has trained.
  void abandon();

  /// Writes the resume file from the updater as it stands, and then v1's files with the averaged
  /// values. The folder appears complete or not at all.
  void save(const Path& folder, SgdThreadUpdater& updater, ResumeState state,
            LocalSgd* localSgd = nullptr);

 private:
  void requireUsableNames() const;
  void writeDescription(const Path& folder, ResumeState& state) const;
  void removeOlder(const Path& folder) const;

  Session& session_;
  std::shared_ptr<SaveDir> saveDir_;  // Null on the other ranks.
  int64_t runStarted_;
};

}  // namespace paddle
