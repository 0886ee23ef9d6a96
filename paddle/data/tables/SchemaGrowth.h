#pragma once

#include "paddle/base/Files.h"
#include "paddle/proto/TrainerConfig.pb.h"

// For --continue_from: new classes, categories and words get the ids after the last, and all else
// in the schema stays as it was saved.

namespace paddle {

/// Before schema inference: gives each input of `config.table_schema` that can grow the size of its
/// data layer, and any names that the config has appended to its classes. Nothing in `saved` is
/// cut.
void resizeSchema(const TableSchema& saved, TrainerConfig& config);

/// After it: appends what only the training files have. An input grows up to the size of its data
/// layer, or freely if the model has no such layer yet.
void growSchema(const TableSchema& saved, TrainerConfig& config);

/// Fails unless every id and number means in `schema` what it did in `saved`, the file at `path`.
void requireSameMeaning(const TableSchema& saved, TableSchema schema, const Path& path);

/// The schema's input for a data layer, or null.
const InputSchema* findInput(const TableSchema& schema, const std::string& layer);

}  // namespace paddle
