#include "paddle/trainer/Checkpoint.h"

#include <set>

#include "paddle/cluster/Replicas.h"
#include "paddle/data/tables/SchemaFile.h"
#include "paddle/parameter/ParameterFile.h"
#include "paddle/trainer/CheckpointFolders.h"
#include "paddle/trainer/ResumeFile.h"
#include "paddle/trainer/Version.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

std::string configName(const Experiment& experiment) {
  return Path(experiment.options().config).filename();
}

/// The config under its base name, and what it imports.
void copyConfig(const Experiment& experiment, const Path& folder) {
  writeFile(folder / configName(experiment), experiment.configText());
  writeFile(folder / kConfigNameFile, configName(experiment));
  for (const ImportedFile& file : experiment.config().imported_files()) {
    const Path copy = folder / file.name();
    createFolder(copy.parent_path());
    writeFile(copy, file.text());
  }
}

/// The names that a checkpoint holds beside those of the parameters.
std::set<std::string> namesTaken(const Experiment& experiment) {
  std::set<std::string> own{"",          ".",        "..", "/", kDoneFile, kConfigNameFile,
                            kResumeFile, kSchemaFile};
  if (!own.insert(configName(experiment)).second) {
    fail("a checkpoint has a file of its own called '{}'; rename the config",
         configName(experiment));
  }
  std::set<std::string> names = own;
  for (const ImportedFile& file : experiment.config().imported_files()) {
    const Path path = Path(file.name()).lexically_normal();
    if (path.empty() || own.contains(*path.begin()))
      fail("imported file '{}' cannot have that name in a checkpoint; rename it", file.name());
    names.insert(*path.begin());
  }
  return names;
}

/// A folder that is saved over keeps whatever else its owner has put there.
void keepOtherFiles(const Path& old, const Path& staged) {
  if (!is_directory(old)) return;
  fs::copy(old, staged,
           fs::copy_options::recursive | fs::copy_options::skip_existing |
               fs::copy_options::copy_symlinks);
}

void writeResumeFile(JointFile file, const ResumeState& state, const SgdThreadUpdater& updater,
                     LocalSteps* localSteps) {
  if (file.stored()) writeResumeHeader(*file.stored(), state);
  {
    const CommonValues centre(localSteps);
    updater.forEachArray([&](const Parameter& parameter, const ParameterOptimizer::Array& array) {
      file.writeArray(parameter, array.data, array.bytes);
    });
  }
  if (localSteps) localSteps->writeRanks(file);
  file.sync();
}

}  // namespace

void prepareToSave(Experiment& experiment) {
  if (!experiment.cluster().leads()) return;
  std::set<std::string> names = namesTaken(experiment);
  const std::string& saveDir = experiment.options().saveDir;
  createFolder(saveDir);
  const StagedFolder trial(passFolder(saveDir, experiment.options().startPass));
  for (const Parameter& parameter : experiment.parameters()) {
    const std::string name = fileNameOf(parameter);
    if (!names.insert(name).second || name.find('\0') != std::string::npos) {
      fail("parameter '{}' cannot be saved under that name in a checkpoint; rename it",
           parameter.name());
    }
    File::create(trial.path() / name);
  }
}

void saveCheckpoint(const Path& folder, Experiment& experiment, SgdThreadUpdater& updater,
                    ResumeState state, LocalSteps* localSteps) {
  const Cluster cluster = experiment.cluster();
  std::optional<StagedFolder> staged;
  if (cluster.leads()) staged.emplace(folder);
  const Path inside = staged ? staged->path() : Path();

  *state.mutable_updater() = updater.snapshot();
  state.set_has_local_steps(localSteps != nullptr);
  writeResumeFile({cluster, inside / kResumeFile}, state, updater, localSteps);

  const AveragedValues averaged(updater);
  const CommonValues common(localSteps);
  for (const Parameter& parameter : experiment.parameters()) {
    JointFile file(cluster, inside / fileNameOf(parameter));
    file.writeValues(parameter);
    file.sync();
  }
  if (!staged) return;
  copyConfig(experiment, inside);
  if (experiment.config().has_table_schema())
    writeSchema(inside / kSchemaFile, experiment.config().table_schema());
  writeFile(inside / kDoneFile, versionText());
  keepOtherFiles(folder, inside);
  staged->publish();
}

StartingPoint setStartingValues(Experiment& experiment) {
  StartingPoint start = chooseStartingPoint(experiment.options());
  const Cluster cluster = experiment.cluster();
  cluster.requireSame({start.continuesRun ? fmt::format("the checkpoint {} to go on from",
                                                        start.folder->filename().string())
                                          : "no checkpoint in save_dir to go on from"});
  cluster.together([&] {
    if (start.continuesRun) requireComplete(*start.folder);
    start.folder ? experiment.loadParameters(*start.folder) : experiment.randomizeParameters();
  });
  copyLeadersValues(cluster, experiment.parameters());
  return start;
}

}  // namespace paddle
