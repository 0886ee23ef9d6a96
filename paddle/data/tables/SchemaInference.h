#pragma once

#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// Whether the config's sources are CSV, TSV or LIBSVM files.
bool readsTables(const TrainerConfig& config);

/// Completes the config's `table_schema` for the model's inputs. What it holds already, from a
/// checkpoint, stays for each input that is declared as it was then. The rest comes from the
/// training files, which are read through only for class names, means and deviations.
void inferSchema(TrainerConfig& config);

}  // namespace paddle
