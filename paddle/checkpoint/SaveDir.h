#pragma once

#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/proto/ResumeState.pb.h"

namespace paddle {

/// The folder that one run saves in. While this exists, no other process can have it.
class SaveDir {
 public:
  /// What a run takes over from those that used the folder before it.
  struct ResumePoint {
    /// The checkpoint that it goes on from, if that is one of this folder's.
    std::optional<PassFolder> parent;
    /// The best pass up to there, if the run goes on choosing one.
    std::optional<SavedBestPass> best;
    /// Whether the run will drop records of the metrics that it does not repeat.
    bool dropsMetrics = false;
  };

  /// Creates and locks the folder, and clears what a killed save left in it.
  explicit SaveDir(Path path);
  ~SaveDir();
  SaveDir(const SaveDir&) = delete;
  SaveDir& operator=(const SaveDir&) = delete;

  /// Moves whatever is not inherited into a new folder within this one, which it names in the log.
  void archiveEarlierRuns(const ResumePoint& inheritance);
  /// Undoes that, for a run that fails before it has trained.
  void restoreEarlierRuns();

 private:
  std::vector<Path> notInherited(const ResumePoint& inheritance) const;
  void restoreBest(const SavedBestPass& best);

  Path path_;
  Path lockPath_;
  File folderLock_;
  File fileLock_;  // NFS shows other machines the lock on a file, but not that on a folder.
  Path aside_;     // Empty, unless something was moved.
};

}  // namespace paddle
