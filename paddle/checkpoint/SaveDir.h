#pragma once

#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/proto/ResumeState.pb.h"

namespace paddle {

/// A run's --save_dir, locked against other processes for the lifetime of this object.
class SaveDir {
 public:
  /// Where a run continues from, which decides what it keeps of earlier runs' output.
  struct ResumePoint {
    /// The checkpoint that it resumes, if that is in this folder.
    std::optional<PassFolder> parent;
    /// The best pass up to there, if the run still tracks one.
    std::optional<SavedBestPass> best;
    /// Whether the run will drop records from metrics.jsonl that it does not repeat.
    bool dropsMetrics = false;
  };

  /// Creates and locks the folder, and clears what a killed save left in it.
  explicit SaveDir(Path path);
  ~SaveDir();
  SaveDir(const SaveDir&) = delete;
  SaveDir& operator=(const SaveDir&) = delete;

  /// Moves the earlier output that this run does not continue into a new `earlier-run-N` folder.
  void archiveEarlierRuns(const ResumePoint& resumePoint);
  /// Undoes that, for a run that fails before it has trained.
  void restoreEarlierRuns();

 private:
  std::vector<Path> pathsToArchive(const ResumePoint& resumePoint) const;
  void restoreBest(const SavedBestPass& best);

  Path path_;
  Path lockPath_;
  File folderLock_;
  File fileLock_;  // NFS shows other machines the lock on a file, but not that on a folder.
  Path archive_;   // Empty unless something was archived.
};

}  // namespace paddle
