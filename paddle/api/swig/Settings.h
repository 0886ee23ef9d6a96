#pragma once

#include <span>
#include <vector>

#include "paddle/proto/TrainerConfig.pb.h"
#include "paddle/trainer/Options.h"

// The flags of the process. A machine or a trainer copies them when it is made.

namespace paddle::python {

Options& options();

void startLogging();
/// Flags that an earlier call set stay set.
void setFlags(std::vector<std::string> flags);

bool usesGpu();
inline void setUseGpu(bool uses) { options().compute.useGpu = uses; }
inline int trainerCount() { return options().compute.trainerCount; }
inline std::string configPath() { return options().config; }
inline std::string configArguments() { return options().configArgs; }

/// As Checkpoint::hasInsertionOrder. False if there is nothing at `path`.
bool hasInsertionOrder(const std::string& path);

/// Parses a TrainerConfig, which may lack required fields that the caller does not need.
TrainerConfig parseConfig(std::span<const char> serialized);

}  // namespace paddle::python
