#pragma once

#include "paddle/utils/Files.h"

// The names of checkpoints and of what they hold. See doc/formats.md.

namespace paddle {

inline constexpr const char* kDoneFile = "done";
inline constexpr const char* kConfigNameFile = "path.txt";
inline constexpr const char* kResumeFile = "resume.state";
inline constexpr const char* kSchemaFile = "columns.json";

/// pass-00003, saved after that pass.
Path passFolder(const std::string& saveDir, int pass);
/// pass-00003-002, the second save inside it.
Path passFolder(const std::string& saveDir, int pass, int save);
/// pass-00003-stopped, saved inside it because the run was told to stop.
Path stoppedFolder(const std::string& saveDir, int pass);

/// best, a checkpoint of the best pass so far.
Path bestFolder(const std::string& saveDir);

bool isComplete(const Path& folder);
/// Returns the folder if it is complete, and refuses otherwise.
Path requireComplete(const Path& folder);
Path configCopyIn(const Path& folder);

struct SavedFolder {
  enum Moment { kEndOfPass, kInsidePass, kStopped };

  Path path;
  int pass = 0;
  Moment moment = kEndOfPass;
};

/// The complete checkpoints in `saveDir`, by name.
std::vector<SavedFolder> savedFolders(const std::string& saveDir);

/// The checkpoints before `newest` that are not among the last `kept`, which counts it too. None,
/// if that is 0. Those from a signal neither count nor push others out.
std::vector<Path> surplusFolders(const std::string& saveDir, const Path& newest, int kept);

}  // namespace paddle
