#include "paddle/trainer/Checkpoint.h"

#include <glog/logging.h>

#include <set>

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

}  // namespace

void prepareToSave(Experiment& experiment) {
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
                    ResumeState state) {
  LOG(INFO) << "Saving parameters to " << folder.string();
  StagedFolder staged(folder);

  *state.mutable_updater() = updater.snapshot();
  File resume = File::create(staged.path() / kResumeFile);
  writeResumeHeader(resume, state);
  updater.writeArrays(resume);
  resume.sync();

  const AveragedValues averaged(updater);
  for (const Parameter& parameter : experiment.parameters()) {
    File file = File::create(staged.path() / fileNameOf(parameter));
    writeValues(file, parameter);
    file.sync();
  }
  copyConfig(experiment, staged.path());
  if (experiment.config().has_table_schema())
    writeSchema(staged.path() / kSchemaFile, experiment.config().table_schema());
  writeFile(staged.path() / kDoneFile, versionText());
  keepOtherFiles(folder, staged.path());
  staged.publish();
}

StartingPoint setStartingValues(Experiment& experiment) {
  StartingPoint start = chooseStartingPoint(experiment.options());
  if (start.continuesRun) requireComplete(*start.folder);
  start.folder ? experiment.loadParameters(*start.folder) : experiment.randomizeParameters();
  return start;
}

}  // namespace paddle
