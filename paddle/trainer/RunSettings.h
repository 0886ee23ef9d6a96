#pragma once

#include "paddle/proto/TrainerConfig.pb.h"
#include "paddle/trainer/Options.h"

namespace paddle {

/// Takes each of a config's run settings for which no flag was given.
void applyRunSettings(const RunSettings& run, Options& options);

}  // namespace paddle
