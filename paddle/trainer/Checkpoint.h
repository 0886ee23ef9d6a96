#pragma once

#include "paddle/cluster/LocalSteps.h"
#include "paddle/optimizer/SgdThreadUpdater.h"
#include "paddle/trainer/Experiment.h"
#include "paddle/trainer/StartingPoint.h"

namespace paddle {

/// Refuses now what would make a save fail later: an unusable save_dir, or a parameter whose name
/// is that of another file in a checkpoint.
void prepareToSave(Experiment& experiment);

/// Writes the resume file from the updater as it stands, and then v1's files with the averaged
/// values. The folder appears complete or not at all. All ranks call this, and rank 0 stores it.
void saveCheckpoint(const Path& folder, Experiment& experiment, SgdThreadUpdater& updater,
                    ResumeState state, LocalSteps* localSteps = nullptr);

/// Chooses the starting point, and fills the parameters.
StartingPoint setStartingValues(Experiment& experiment);

}  // namespace paddle
