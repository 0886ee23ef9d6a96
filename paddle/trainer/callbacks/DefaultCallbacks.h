#pragma once

#include "paddle/trainer/Session.h"
#include "paddle/trainer/callbacks/Callback.h"

namespace paddle {

/// Those that only log: parameter statistics, and the progress lines.
Callbacks loggingCallbacks();

/// When the save_dir is created and locked.
enum class LockSaveDir {
  kNow,          // So that a clash with another run shows before any data is read.
  kAtTrainStart  // For a trainer that may never train.
};

/// Those of `paddle train`: logging, testing, early stopping and checkpoints. Their order gives
/// v1's order of log lines, tests and saves.
Callbacks defaultCallbacks(Session& session, LockSaveDir lock = LockSaveDir::kNow);

}  // namespace paddle
