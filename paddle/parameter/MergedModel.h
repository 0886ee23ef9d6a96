#pragma once

#include <optional>

#include "paddle/proto/ModelConfig.pb.h"
#include "paddle/utils/Files.h"

// A config and its parameters in one file. See doc/formats.md.

namespace paddle {

/// From a serialized TrainerConfig or ModelConfig. Nothing if the bytes are neither.
std::optional<ModelConfig> parseModelConfig(std::span<const char> bytes);

/// Leaves the file at its first parameter. Nothing if it is no merged model. Refuses one that is
/// too short for its parameters, so that a damaged config cannot have them allocated.
std::optional<ModelConfig> readMergedConfig(File& file);

}  // namespace paddle
