#pragma once

#include "paddle/optimizer/SgdThreadUpdater.h"
#include "paddle/trainer/Experiment.h"

namespace paddle {

/// Refuses now what would make a save fail later: an unusable save_dir, or a parameter whose name
/// is that of another file in a checkpoint.
void prepareToSave(Experiment& experiment);

/// Writes the resume file from the updater as it stands, and then v1's files with the averaged
/// values. The folder appears complete or not at all.
void saveCheckpoint(const Path& folder, Experiment& experiment, SgdThreadUpdater& updater,
                    ResumeState state);

/// Where the starting values come from.
struct StartingPoint {
  std::optional<Path> folder;  // Unset: they are drawn.
  bool continuesRun = false;   // The folder's resume file is to be used.
  int pass = 0;
};

/// Chooses by --resume, --init_model_path and --start_pass, and fills the parameters.
StartingPoint setStartingValues(Experiment& experiment);

}  // namespace paddle
