#pragma once

#include "paddle/base/Files.h"
#include "paddle/trainer/Options.h"

namespace paddle {

/// Where a job's parameters come from, and what else it takes from there.
struct StartingPoint {
  enum Use {
    kInitialValues,  // Of a run of its own.
    kStartPass,      // The run goes on, perhaps with another config.
    kResume,         // The run goes on as it was.
    kInference       // The model is used as it was trained.
  };

  /// Whether the optimizer's state and the run's counters are taken too.
  bool continuesRun() const { return use == kStartPass || use == kResume; }

  std::optional<Path> path;  // Unset: they are drawn. It may be a save_dir, and need not exist.
  Use use = kInitialValues;
  int pass = 0;
};

/// For training: by --resume, --init_model_path and --start_pass, in that order. For a test of
/// several models, the first.
StartingPoint chooseStartingPoint(const Options& options);

}  // namespace paddle
