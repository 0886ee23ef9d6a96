#pragma once

#include "paddle/base/Files.h"
#include "paddle/trainer/Options.h"

namespace paddle {

/// Where a job's parameters come from, and what else it takes from there.
struct StartingPoint {
  enum Use {
    kInitialValues,  // A new run starts from these values.
    kContinueFrom,   // --continue_from: so does this one, and from the optimizer's state too.
    kStartPass,      // --start_pass: the run continues, perhaps with another config.
    kResume,         // --resume: the run continues unchanged.
    kInference       // The model is used as it was trained.
  };

  /// Whether it is the same run, so that its counters are loaded too.
  bool continuesRun() const { return use == kStartPass || use == kResume; }

  std::optional<Path> path;  // Unset: random values. It may be a save_dir, and need not exist.
  Use use = kInitialValues;
  int pass = 0;
};

/// Training tries --resume, --continue_from, --init_model_path and --start_pass, in that order. A
/// test of several models starts from the first.
StartingPoint chooseStartingPoint(const Options& options);

}  // namespace paddle
