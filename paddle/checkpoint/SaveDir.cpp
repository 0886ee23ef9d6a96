#include "paddle/checkpoint/SaveDir.h"

#include <glog/logging.h>

#include "paddle/base/Leftovers.h"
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

/// Such as `.pass-00003.new`, which is what a killed save of version 1 left.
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

Path unusedAsideFolder(const Path& saveDir) {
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

// `best` and the newest go last, so that a kill midway does not change what the folder means.
std::vector<Path> SaveDir::notInherited(const ResumePoint& inheritance) const {
  std::vector<Path> paths;
  for (const Path& entry : entriesIn(path_)) {
    if (!inheritance.parent && holdsMetrics(entry)) paths.push_back(entry);
  }
  for (const PassFolder& folder : passFolders(path_)) {
    if (!inheritance.parent || folder > *inheritance.parent) paths.push_back(folder.path);
  }
  const Path best = path_ / kBestFolder;
  const bool keepsBest = inheritance.best && holdsBestPass(best, *inheritance.best);
  if (exists(symlink_status(best)) && !keepsBest) paths.push_back(best);
  return paths;
}

void SaveDir::archiveEarlierRuns(const ResumePoint& inheritance) {
  const std::vector<Path> paths = notInherited(inheritance);
  const bool copiesMetrics = inheritance.parent && inheritance.dropsMetrics;
  if (!paths.empty() || copiesMetrics) {
    aside_ = unusedAsideFolder(path_);
    createFolder(aside_);
    LOG(INFO) << "Moving what an earlier run left in " << path_.string() << " to "
              << aside_.string();
    if (copiesMetrics) copy_file(path_ / kMetricsFile, aside_ / kMetricsFile);
    for (const Path& path : paths) fs::rename(path, aside_ / path.filename());
  }
  if (inheritance.best) restoreBest(*inheritance.best);
}

/// Where later passes had taken the place of the inherited best, its own folder may still hold it.
void SaveDir::restoreBest(const SavedBestPass& best) {
  const Path own = passFolder(path_, best.pass());
  if (exists(path_ / kBestFolder) || !holdsBestPass(own, best)) return;
  StagedFolder staged(path_ / kBestFolder);
  copy(own, staged.path(), fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  staged.publish();
}

void SaveDir::restoreEarlierRuns() {
  if (aside_.empty()) return;
  for (const Path& entry : entriesIn(aside_)) {
    if (entry.filename() == kBestFolder) removeFolder(path_ / kBestFolder);
    fs::rename(entry, path_ / entry.filename());
  }
  LOG(INFO) << "Nothing was trained, so " << aside_.string() << " is moved back";
  fs::remove(std::exchange(aside_, {}));
}

}  // namespace paddle
