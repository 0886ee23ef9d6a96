#pragma once

#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// Whether the config's sources are CSV, TSV or LIBSVM files.
bool readsTables(const TrainerConfig& config);

/// Schema inference: completes `config.table_schema` with each input's columns, class names, means
/// and standard deviations, and the CSV dialect. What came from a checkpoint is kept for each input
/// whose declaration has not changed. The rest comes from the training files, which are read in
/// full only for classes and statistics.
void inferSchema(TrainerConfig& config);

}  // namespace paddle
