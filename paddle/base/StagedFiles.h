#pragma once

#include "paddle/base/Files.h"

// Atomic replacement of files and folders: write under a hidden name, then rename.
//
// What is being written has the name `.NAME.1a2b3c4d.new`, and what is being deleted
// `.NAME.1a2b3c4d.old`. Those that a killed process leaves behind are called leftovers.

namespace paddle {

/// A file that is written under a hidden name, so that a failure leaves the old one as it was. It
/// takes the old one's permissions, and a link is followed. A pipe or a device is written directly.
class StagedFile {
 public:
  explicit StagedFile(const Path& destination);
  ~StagedFile();
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  File& file() { return file_; }
  void publish();

 private:
  Path destination_;
  Path staging_;  // Empty if the destination is written directly.
  File file_;
};

/// A folder that is filled under a hidden name, and then appears complete or not at all. It and
/// its files take the permissions of those that they replace, and a link is followed.
class StagedFolder {
 public:
  explicit StagedFolder(const Path& destination);
  ~StagedFolder();
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;

  const Path& path() const { return staging_; }

  /// Renames the folder into place, atomically replacing one that is there.
  void publish();

 private:
  Path destination_;
  Path staging_;
};

/// Deletes a folder. Its name disappears atomically.
void removeFolder(const Path& folder);

/// A new hidden name in the folder of `path`. `suffix` is "new" or "old".
Path hiddenSibling(const Path& path, std::string_view suffix);

/// Deletes the leftovers in `folder`, except the StagedFiles of live processes. No other process
/// may have a StagedFolder there.
void removeLeftovers(const Path& folder);

}  // namespace paddle
