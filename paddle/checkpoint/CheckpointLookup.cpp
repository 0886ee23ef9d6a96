#include "paddle/checkpoint/CheckpointLookup.h"

#include <algorithm>
#include <chrono>

#include "paddle/checkpoint/ResumeFile.h"
#include "paddle/parameter/ParameterFile.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

/// Our checkpoints are published atomically, so one without `done` is damaged and not unfinished.
bool wasSaved(const Path& folder) { return isComplete(folder) || exists(folder / kResumeFile); }

/// In microseconds since 1970: when the run that wrote the folder began, or a time within that run.
int64_t timeOfRun(const Path& folder) {
  if (const auto state = readableStateIn(folder)) return state->run_started();
  const auto written = std::chrono::file_clock::to_sys(last_write_time(folder / kDoneFile));
  return written.time_since_epoch() / std::chrono::microseconds(1);
}

/// v1 and release 0.12 leave an earlier run's later passes in place, so those are skipped.
PassFolder lastOfLatestRun(std::vector<PassFolder> folders) {
  int64_t latestRun = 0;
  for (const PassFolder& folder : folders) {
    if (const auto state = readableStateIn(folder.path))
      latestRun = std::max(latestRun, state->run_started());
  }
  const auto isOfEarlierRun = [&](const Path& folder) {
    return isComplete(folder) && timeOfRun(folder) < latestRun;
  };
  while (folders.size() > 1 && isOfEarlierRun(folders.back().path)) folders.pop_back();
  return folders.back();
}

/// Whether `best` is one that release 0.12 left over from an earlier run.
bool isStaleBest(const Path& best, const Path& newest) {
  const std::optional<ResumeState> old = readableStateIn(best);
  const std::optional<ResumeState> latest = readableStateIn(newest);
  return old && latest && isVersion1(*latest) && old->run_started() < latest->run_started() &&
         old->best().SerializeAsString() != latest->best().SerializeAsString();
}

bool holdsParameters(const Path& folder) {
  return std::ranges::any_of(fs::directory_iterator(folder), isParameterFile);
}

}  // namespace

std::optional<PassFolder> newestCheckpoint(const Path& saveDir, int firstPass) {
  std::vector<PassFolder> folders = passFolders(saveDir);
  std::erase_if(folders, [&](const PassFolder& folder) {
    return folder.pass < firstPass || !wasSaved(folder.path);
  });
  if (folders.empty()) return std::nullopt;
  if (exists(folders.back().path / kManifestFile)) return folders.back();
  return lastOfLatestRun(std::move(folders));
}

Path resolveCheckpoint(const Path& folder) {
  const Path best = folder / kBestFolder;
  const bool hasBest = is_directory(best) || is_symlink(best);
  const std::optional<PassFolder> newest = newestCheckpoint(folder);
  if ((!hasBest && !newest) || holdsParameters(folder)) return folder;
  return newest && (!hasBest || isStaleBest(best, newest->path)) ? newest->path : best;
}

}  // namespace paddle
