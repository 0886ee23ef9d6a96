#pragma once

#include <tuple>

#include "paddle/base/Files.h"

// The names of checkpoints and of what they hold. See doc/reference/file-formats.md.

namespace paddle {

inline constexpr const char* kDoneFile = "done";
inline constexpr const char* kConfigNameFile = "path.txt";
inline constexpr const char* kResumeFile = "resume.state";
inline constexpr const char* kSchemaFile = "columns.json";
inline constexpr const char* kManifestFile = "manifest.pbtxt";
inline constexpr const char* kModulesFolder = "python_modules";
inline constexpr const char* kPretrainedFolder = "pretrained";

inline constexpr const char* kBestFolder = "best";
inline constexpr const char* kMetricsFile = "metrics.jsonl";

/// pass-00003, saved after that pass.
Path passFolder(const std::string& saveDir, int pass);
/// pass-00003-002, the second save inside it.
Path passFolder(const std::string& saveDir, int pass, int save);
/// pass-00003-stopped, saved inside it because the run was told to stop.
Path stoppedFolder(const std::string& saveDir, int pass);
/// best, a checkpoint of the best pass so far.
Path bestFolder(const std::string& saveDir);

/// Whether the save was finished. v1 writes in place, and marks that with the file `done`.
bool isComplete(const Path& folder);
/// Returns the folder, and fails unless it is complete.
Path requireComplete(const Path& folder);

/// A parsed `pass-*` folder name. Later checkpoints compare greater.
struct PassFolder {
  /// In chronological order: any later save deletes a stopped folder.
  enum Kind { kInsidePass, kStopped, kEndOfPass };

  static std::optional<PassFolder> parse(const Path& path);

  auto operator<=>(const PassFolder& other) const {
    return std::tie(pass, kind, save) <=> std::tie(other.pass, other.kind, other.save);
  }

  Path path;
  int pass = 0;
  Kind kind = kEndOfPass;
  int save = 0;  // For kInsidePass.
};

/// The pass folders in `saveDir`, complete or not, from the oldest to the newest.
std::vector<PassFolder> passFolders(const Path& saveDir);

}  // namespace paddle
