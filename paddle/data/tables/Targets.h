#pragma once

#include "paddle/proto/ModelConfig.pb.h"
#include "paddle/proto/Tables.pb.h"

namespace paddle {

/// Notes which inputs are the model's targets, and which layers predict them. A model that has
/// been cut down to its predictions cannot tell, and leaves the schema as it is.
void findTargets(const ModelConfig& model, TableSchema& schema);

/// The input whose classes or numbers a layer predicts, or null.
const InputSchema* targetOf(const TableSchema& schema, const std::string& layer);

}  // namespace paddle
