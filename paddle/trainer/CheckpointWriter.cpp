#include "paddle/trainer/CheckpointWriter.h"

#include <unistd.h>

#include <mutex>
#include <set>

#include "paddle/base/StagedFiles.h"
#include "paddle/checkpoint/ManifestFile.h"
#include "paddle/checkpoint/ResumeFile.h"
#include "paddle/checkpoint/Retention.h"
#include "paddle/data/tables/SchemaFile.h"
#include "paddle/distributed/DistributedDataParallel.h"
#include "paddle/parameter/ParameterFile.h"
#include "paddle/trainer/Version.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

/// Trainers in one process hold the lock jointly, since a GAN's two save into the same folders. A
/// forked child counts as another run.
std::shared_ptr<SaveDir> lockSaveDir(const Path& path) {
  static std::mutex mutex;
  static std::map<std::pair<pid_t, Path>, std::weak_ptr<SaveDir>> taken;
  const std::scoped_lock lock(mutex);
  createFolder(path);
  std::weak_ptr<SaveDir>& held = taken[{::getpid(), canonical(path)}];
  std::shared_ptr<SaveDir> saveDir = held.lock();
  if (!saveDir) held = saveDir = std::make_shared<SaveDir>(path);
  return saveDir;
}

int64_t startOfRun(Session& session) {
  const ResumeState* state = session.resumeState();
  if (state && session.start().use == StartingPoint::kResume) return state->run_started();
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

std::string configName(const Session& session) { return Path(session.options().config).filename(); }

void recordChecksum(const std::string& name, uint64_t checksum, ResumeState& state) {
  FileChecksum& file = *state.add_files();
  file.set_name(name);
  file.set_checksum(checksum);
}

/// The copy gives others no more access than `original` does.
void writeCopy(const Path& copy, std::string_view text, const Path& original, bool syncs) {
  createFolder(copy.parent_path());
  File file = File::create(copy);
  std::error_code ignored;
  const fs::perms lacking = ~status(original, ignored).permissions();
  permissions(copy, lacking & (fs::perms::group_all | fs::perms::others_all),
              fs::perm_options::remove, ignored);
  file.write(text);
  syncs ? file.sync() : file.flush();
}

/// A checkpoint that is overwritten keeps any other files that the user has put in it.
void keepOtherFiles(const Path& old, const Path& staged) {
  if (!is_directory(old)) return;
  fs::copy(old, staged,
           fs::copy_options::recursive | fs::copy_options::skip_existing |
               fs::copy_options::copy_symlinks);
}

/// Writes a header without checksums, and then the arrays. Returns the arrays' checksum.
uint64_t writeResumeFile(CollectiveFile file, const ResumeState& state,
                         const SgdThreadUpdater& updater, LocalSgd* localSgd) {
  if (file.onRoot()) {
    writeResumeHeader(*file.onRoot(), state);
    file.onRoot()->restartChecksum();
  }
  {
    const CenterValues center(localSgd);
    updater.forEachArray([&](const Parameter& parameter, const ParameterOptimizer::Array& array) {
      file.writeArray(parameter, array.data, array.bytes);
    });
  }
  if (localSgd) localSgd->writeRanks(file);
  if (!file.onRoot()) return 0;
  file.onRoot()->flush();
  return file.onRoot()->checksum();
}

}  // namespace

CheckpointWriter::CheckpointWriter(Session& session)
    : session_(session), runStarted_(startOfRun(session)) {
  session.communicator().runOnAllRanks([&] {
    if (!session.communicator().isRoot()) return;
    saveDir_ = lockSaveDir(session.options().saving.dir);
    requireUsableNames();
  });
}

void CheckpointWriter::requireUsableNames() const {
  std::set<std::string> own{"",
                            ".",
                            "..",
                            "/",
                            kDoneFile,
                            kResumeFile,
                            kSchemaFile,
                            kConfigNameFile,
                            kManifestFile,
                            kModulesFolder};
  if (session_.config().model_config().pretrained_size() > 0) own.insert(kPretrainedFolder);
  if (!own.insert(configName(session_)).second) {
    fail("a checkpoint has a file of its own called '{}'; rename the config", configName(session_));
  }
  std::set<std::string> names = own;
  for (const ImportedFile& file : session_.config().imported_files()) {
    const Path path = Path(file.name()).lexically_normal();
    if (path.empty() || own.contains(*path.begin()))
      fail("imported file '{}' cannot have that name in a checkpoint; rename it", file.name());
    names.insert(*path.begin());
  }
  const StagedFolder trial(Path(session_.options().saving.dir) / "trial");
  for (const Parameter& parameter : session_.parameters()) {
    const std::string name = fileNameOf(parameter);
    if (!names.insert(name).second || name.find('\0') != std::string::npos) {
      fail("parameter '{}' cannot be saved under that name in a checkpoint; rename it",
           parameter.name());
    }
    File::create(trial.path() / name);
  }
}

void CheckpointWriter::archiveEarlierRuns(std::optional<SavedBestPass> best, bool dropsMetrics) {
  SaveDir::ResumePoint point{.best = std::move(best), .dropsMetrics = dropsMetrics};
  if (const Checkpoint* loaded = session_.checkpoint()) {
    const StartingPoint& start = session_.start();
    for (const PassFolder& folder : passFolders(session_.options().saving.dir)) {
      std::error_code absent;
      if (equivalent(folder.path, loaded->path(), absent) &&
          (start.continuesRun() || folder.pass < start.pass))
        point.parent = folder;
    }
  }
  if (saveDir_) saveDir_->archiveEarlierRuns(point);
}

void CheckpointWriter::restoreEarlierRuns() {
  if (saveDir_) saveDir_->restoreEarlierRuns();
}

/// Writes all files except the parameter files and the resume file.
void CheckpointWriter::writeMetadata(const Path& folder, ResumeState& state, bool syncs) const {
  Manifest manifest = session_.manifest();
  const Path config = session_.options().config;
  struct Copy {
    std::string text;
    Path original;
  };
  std::map<std::string, Copy> files{{configName(session_), {session_.configText(), config}},
                                    {kManifestFile, {serializeManifest(manifest), config}},
                                    {kConfigNameFile, {configName(session_)}},
                                    {kDoneFile, {versionText()}}};
  for (const ImportedFile& file : session_.config().imported_files())
    files[file.name()] = {file.text()};
  for (const PythonFile& file : manifest.python_files()) {
    if (file.has_copy()) files[file.copy()] = {file.text(), file.path()};
  }
  for (const auto& [name, file] :
       pretrainedFiles(*manifest.mutable_config()->mutable_model_config()))
    files[name] = {file->content()};
  for (const auto& [name, copy] : files) {
    writeCopy(folder / name, copy.text, copy.original, syncs);
    recordChecksum(name, checksumOf(copy.text), state);
  }
  if (!session_.config().has_table_schema()) return;
  writeSchema(folder / kSchemaFile, session_.config().table_schema());
  recordChecksum(kSchemaFile, checksumOfFile(folder / kSchemaFile), state);
}

// The resume file comes before the parameters' files, because averaging catches up sparse rows
// and so changes the state. Its header is written again once their checksums are known.
std::unique_ptr<StagedFolder> CheckpointWriter::stage(const Path& folder, SgdThreadUpdater& updater,
                                                      ResumeState state, LocalSgd* localSgd,
                                                      bool syncs) {
  const Communicator communicator = session_.communicator();
  auto staged = communicator.isRoot() ? std::make_unique<StagedFolder>(folder) : nullptr;
  const Path inside = staged ? staged->path() : Path();

  state.set_run_started(runStarted_);
  state.set_seed(session_.seed());
  state.set_prev_batch_state(session_.options().prevBatchState);
  state.set_has_local_steps(localSgd != nullptr);
  *state.mutable_updater() = updater.snapshot();
  Parameters& parameters = session_.parameters();
  for (const Parameter& parameter : parameters) recordChecksum(fileNameOf(parameter), 0, state);
  if (staged) writeMetadata(inside, state, syncs);
  state.set_arrays_checksum(0);
  state.set_arrays_checksum(
      writeResumeFile({communicator, inside / kResumeFile}, state, updater, localSgd));

  const AveragedValues averaged(updater);
  const CenterValues center(localSgd);
  for (int i = 0; i < std::ssize(parameters); ++i) {
    CollectiveFile file(communicator, inside / fileNameOf(parameters[i]));
    file.writeValues(parameters[i]);
    if (syncs) file.sync();
    if (!file.onRoot()) continue;
    file.onRoot()->flush();
    state.mutable_files(i)->set_checksum(file.onRoot()->checksum());
  }
  if (!staged) return nullptr;
  File resumeFile = File::update(inside / kResumeFile);
  writeResumeHeader(resumeFile, state);
  syncs ? resumeFile.sync() : resumeFile.flush();
  return staged;
}

void CheckpointWriter::write(const Path& folder, SgdThreadUpdater& updater, ResumeState state,
                             LocalSgd* localSgd) {
  const auto staged = stage(folder, updater, std::move(state), localSgd, /*syncs=*/true);
  if (!staged) return;
  publishBest();  // This checkpoint records it as the best.
  keepOtherFiles(folder, staged->path());
  staged->publish();
  if (PassFolder::parse(folder)) removeOlder(folder);
}

void CheckpointWriter::writeBest(SgdThreadUpdater& updater, ResumeState state, LocalSgd* localSgd,
                                 bool mayWait) {
  const Path folder = bestFolder(session_.options().saving.dir);
  const bool waits = mayWait && Clock::now() < bestIsDue_;
  auto staged = stage(folder, updater, std::move(state), localSgd, /*syncs=*/!waits);
  if (waits || !staged) {
    waitingBest_ = std::move(staged);
    return;
  }
  waitingBest_.reset();
  keepOtherFiles(folder, staged->path());
  staged->publish();
  bestIsDue_ = Clock::now() + kLongestWait;
}

void CheckpointWriter::publishBestIfDue() {
  if (waitingBest_ && Clock::now() >= bestIsDue_) publishBest();
}

void CheckpointWriter::publishBest() {
  const std::unique_ptr<StagedFolder> staged = std::move(waitingBest_);
  if (!staged) return;
  for (const auto& entry : fs::recursive_directory_iterator(staged->path())) {
    if (entry.is_regular_file()) File::update(entry.path()).sync();
  }
  keepOtherFiles(bestFolder(session_.options().saving.dir), staged->path());
  staged->publish();
  bestIsDue_ = Clock::now() + kLongestWait;
}

void CheckpointWriter::removeOlder(const Path& folder) const {
  const Options& options = session_.options();
  removeStoppedCheckpoints(folder);
  if (options.saving.onlyOne) keepLastCheckpoints(folder, 1, /*wholePassesOnly=*/true);
  if (options.saving.keepLast > 0)
    keepLastCheckpoints(folder, options.saving.keepLast, /*wholePassesOnly=*/false);
}

}  // namespace paddle
