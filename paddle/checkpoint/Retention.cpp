#include "paddle/checkpoint/Retention.h"

#include <glog/logging.h>

#include <algorithm>
#include <functional>

#include "paddle/base/StagedFiles.h"
#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/checkpoint/ResumeFile.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

/// The other checkpoints of the same run as `newest` that pass the filter, oldest first.
std::vector<Path> checkpointsOfSameRun(const Path& newest,
                                       const std::function<bool(const PassFolder&)>& isWanted) {
  const std::optional<ResumeState> own = readableStateIn(newest);
  std::vector<Path> paths;
  for (const PassFolder& folder : passFolders(newest.parent_path())) {
    if (folder.path == newest || !isWanted(folder)) continue;
    const std::optional<ResumeState> state = readableStateIn(folder.path);
    if (own && state && state->run_started() == own->run_started()) paths.push_back(folder.path);
  }
  return paths;
}

/// The files that the checkpoint lists, except any that were edited since. Version 1 has no list,
/// so that of `newest` is used.
std::vector<Path> savedFilesIn(const Path& folder, const Path& newest) {
  const ResumeState state = readableStateIn(folder).value_or(ResumeState());
  const ResumeState listing = isVersion1(state) ? readableStateIn(newest).value_or(state) : state;
  const fs::file_time_type saved = last_write_time(folder / kResumeFile);
  std::vector<Path> files{folder / kResumeFile};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().lexically_relative(folder);
    const auto listed = std::ranges::find(listing.files(), name, &FileChecksum::name);
    if (listed == listing.files().end() || !entry.is_regular_file()) continue;
    const bool isEdited = !isVersion1(state) && entry.last_write_time() > saved &&
                          checksumOfFile(entry) != listed->checksum();
    if (!isEdited) files.push_back(entry);
  }
  return files;
}

void removeCheckpoint(const Path& folder, const Path& newest) {
  const std::vector<Path> files = savedFilesIn(folder, newest);
  const auto all = std::ranges::count_if(
      fs::recursive_directory_iterator(folder),
      [](const auto& entry) { return !is_directory(entry.symlink_status()); });
  if (all == std::ssize(files)) return removeFolder(folder);

  fs::remove(folder / kDoneFile);
  for (const Path& file : files) {
    std::error_code isNotEmpty;
    for (Path path = file; path != folder && fs::remove(path, isNotEmpty);)
      path = path.parent_path();
  }
}

}  // namespace

void removeStoppedCheckpoints(const Path& newest) {
  const auto isStopped = [](const PassFolder& folder) {
    return folder.kind == PassFolder::kStopped;
  };
  for (const Path& folder : checkpointsOfSameRun(newest, isStopped))
    removeCheckpoint(folder, newest);
}

void keepLastCheckpoints(const Path& newest, int kept, bool wholePassesOnly) {
  const auto counts = [&](const PassFolder& folder) {
    return folder.kind == PassFolder::kEndOfPass ||
           (folder.kind == PassFolder::kInsidePass && !wholePassesOnly);
  };
  const std::optional<PassFolder> last = PassFolder::parse(newest);
  if (!last || !counts(*last)) return;
  const std::vector<Path> earlier = checkpointsOfSameRun(
      newest, [&](const PassFolder& folder) { return counts(folder) && folder < *last; });
  for (int i = 0; i < std::ssize(earlier) - (kept - 1); ++i) {
    LOG(INFO) << "delete dir " << earlier[i].string();
    removeCheckpoint(earlier[i], newest);
  }
}

}  // namespace paddle
