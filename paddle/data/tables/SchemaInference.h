#pragma once

#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// Whether the config's sources are CSV, TSV or LIBSVM files.
bool readsTables(const TrainerConfig& config);

/// Schema inference: completes `config.table_schema` with each input's columns, classes, vocabulary
/// or scales, and the CSV dialect. What came from a checkpoint is kept for each input whose
/// declaration has not changed. The rest comes from the training files, which are read in full only
/// for classes, vocabularies and statistics. Also gives the model what follows from its targets.
void inferSchema(TrainerConfig& config);

/// The same for a config that is still running, and has left out a size. Its model has only the
/// data layers so far. Every declared input gets a size, unless the data cannot show it.
void inferSchemaForSizes(TrainerConfig& config);

}  // namespace paddle
