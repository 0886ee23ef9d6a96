#include "paddle/checkpoint/SaveDir.h"

#include <glog/logging.h>

#include "paddle/base/StagedFiles.h"
#include "paddle/checkpoint/ResumeFile.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLockFile = ".lock";

File locked(File file, const Path& saveDir) {
  if (!file.tryLock())
    fail("another run is saving in {}; give this one a --save_dir of its own", saveDir.string());
  return file;
}

File openedFolder(const Path& folder) {
  createFolder(folder);
  return File::open(folder);
}

std::vector<Path> entriesIn(const Path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

/// A folder such as `.pass-00003.new`, left by a killed save of release 0.12.
bool isUnfinishedSave(const Path& path) {
  const std::string stem = path.stem();
  return (path.extension() == ".new" || path.extension() == ".old") && stem.starts_with('.') &&
         (stem.substr(1) == kBestFolder || PassFolder::parse(stem.substr(1)));
}

bool holdsMetrics(const Path& path) {
  const bool holdsEvents =
      path.filename().native().starts_with("events.out.tfevents.") && path.extension() == ".paddle";
  return holdsEvents || path.filename() == kMetricsFile;
}

bool holdsBestPass(const Path& folder, const SavedBestPass& best) {
  const std::optional<ResumeState> state = readableStateIn(folder);
  return state && state->best().SerializeAsString() == best.SerializeAsString();
}

Path unusedArchiveFolder(const Path& saveDir) {
  for (int number = 1;; ++number) {
    Path folder = saveDir / fmt::format("earlier-run-{}", number);
    if (!exists(symlink_status(folder))) return folder;
  }
}

}  // namespace

SaveDir::SaveDir(Path path)
    : path_(std::move(path)),
      lockPath_(absolute(path_ / kLockFile)),
      folderLock_(locked(openedFolder(path_), path_)),
      fileLock_(locked(File::append(lockPath_), path_)) {
  removeLeftovers(path_);
  for (const Path& entry : entriesIn(path_)) {
    if (isUnfinishedSave(entry)) removeFolder(entry);
  }
}

SaveDir::~SaveDir() {
  std::error_code ignored;
  fs::remove(lockPath_, ignored);
}

// `best` and the newest come last, so that a kill midway does not change which checkpoint the
// folder resolves to.
std::vector<Path> SaveDir::pathsToArchive(const ResumePoint& resumePoint) const {
  std::vector<Path> paths;
  for (const Path& entry : entriesIn(path_)) {
    if (!resumePoint.parent && holdsMetrics(entry)) paths.push_back(entry);
  }
  for (const PassFolder& folder : passFolders(path_)) {
    if (!resumePoint.parent || folder > *resumePoint.parent) paths.push_back(folder.path);
  }
  const Path best = path_ / kBestFolder;
  const bool keepsBest = resumePoint.best && holdsBestPass(best, *resumePoint.best);
  if (exists(symlink_status(best)) && !keepsBest) paths.push_back(best);
  return paths;
}

void SaveDir::archiveEarlierRuns(const ResumePoint& resumePoint) {
  const std::vector<Path> paths = pathsToArchive(resumePoint);
  const bool copiesMetrics = resumePoint.parent && resumePoint.dropsMetrics;
  if (!paths.empty() || copiesMetrics) {
    archive_ = unusedArchiveFolder(path_);
    createFolder(archive_);
    LOG(INFO) << "Moving what an earlier run left in " << path_.string() << " to "
              << archive_.string();
    if (copiesMetrics) copy_file(path_ / kMetricsFile, archive_ / kMetricsFile);
    for (const Path& path : paths) fs::rename(path, archive_ / path.filename());
  }
  if (resumePoint.best) restoreBest(*resumePoint.best);
}

/// If a later pass had replaced `best`, copies it back from the best pass's own folder.
void SaveDir::restoreBest(const SavedBestPass& best) {
  const Path own = passFolder(path_, best.pass());
  if (exists(path_ / kBestFolder) || !holdsBestPass(own, best)) return;
  StagedFolder staged(path_ / kBestFolder);
  copy(own, staged.path(), fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  staged.publish();
}

void SaveDir::restoreEarlierRuns() {
  if (archive_.empty()) return;
  for (const Path& entry : entriesIn(archive_)) {
    if (entry.filename() == kBestFolder) removeFolder(path_ / kBestFolder);
    fs::rename(entry, path_ / entry.filename());
  }
  LOG(INFO) << "Nothing was trained, so " << archive_.string() << " is moved back";
  fs::remove(std::exchange(archive_, {}));
}

}  // namespace paddle
