#pragma once

#include "paddle/checkpoint/CheckpointFolders.h"

// Which of the checkpoints in a save_dir is meant. Both choose without regard to damage, so that
// whoever reads the choice is refused and never gets another one in its place.

namespace paddle {

/// The furthest of the latest run's checkpoints, leaving out those before `firstPass`.
std::optional<PassFolder> newestCheckpoint(const Path& saveDir, int firstPass = 0);

/// For a save_dir, its best checkpoint or else its newest. Any other folder stands for itself.
Path resolveCheckpoint(const Path& folder);

}  // namespace paddle
