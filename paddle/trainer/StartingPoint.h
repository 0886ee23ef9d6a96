#pragma once

#include "paddle/trainer/Options.h"
#include "paddle/utils/Files.h"

namespace paddle {

/// Where the starting values come from.
struct StartingPoint {
  std::optional<Path> folder;  // Unset: they are drawn.
  bool continuesRun = false;   // The folder should be complete, and its resume file is to be used.
  int pass = 0;
};

/// By --resume, --init_model_path and --start_pass, in that order.
StartingPoint chooseStartingPoint(const Options& options);

/// Where the folder to load is a save_dir, puts its newest checkpoint in its place.
Options withNewestCheckpoint(Options options);

}  // namespace paddle
