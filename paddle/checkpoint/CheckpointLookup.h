#pragma once

#include "paddle/checkpoint/CheckpointFolders.h"

// Finds the checkpoint to load from a save_dir. Damage does not affect the choice, so loading a
// damaged checkpoint fails instead of silently falling back to another.

namespace paddle {

/// The latest run's last checkpoint, ignoring those before `firstPass`.
std::optional<PassFolder> newestCheckpoint(const Path& saveDir, int firstPass = 0);

/// For a save_dir, its best checkpoint or else its newest. Any other folder is returned as it is.
Path resolveCheckpoint(const Path& folder);

}  // namespace paddle
