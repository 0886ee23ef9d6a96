#pragma once

#include <optional>

#include "paddle/base/Files.h"
#include "paddle/parameter/Parameter.h"
#include "paddle/proto/TrainerConfig.pb.h"

// A config and its parameters in one file. See doc/reference/file-formats.md.

namespace paddle {

/// How the config reads a table for prediction, apart from which files and rows.
TableSource tableFormatOf(const TrainerConfig& config);

/// Writes only the parts of the config that inference needs, so nothing about data sources or
/// files.
void writeMergedModel(File& file, const TrainerConfig& config, const Parameters& parameters);

/// From a serialized TrainerConfig or ModelConfig. Nothing if the bytes are neither.
std::optional<ModelConfig> parseModelConfig(std::span<const char> bytes);

struct MergedModel {
  TrainerConfig config;  // The model, and the schema and format of its table if it has one.
  File values;           // Positioned at the first parameter.
};

/// Nothing if the bytes, which must outlive the result, are no merged model. Refuses one that is
/// cut short or fails its checksum, so that a damaged config cannot have parameters allocated.
std::optional<MergedModel> openMergedModel(std::span<const char> bytes);

}  // namespace paddle
