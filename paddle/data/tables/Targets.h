#pragma once

#include "paddle/proto/ModelConfig.pb.h"
#include "paddle/proto/Tables.pb.h"

namespace paddle {

/// Marks the inputs that are the model's targets, and the layers that predict them. The schema is
/// left unchanged for a model without cost layers.
void findTargets(const ModelConfig& model, TableSchema& schema);

/// The input whose classes or numbers a layer predicts, or null.
const InputSchema* targetOf(const TableSchema& schema, const std::string& layer);

}  // namespace paddle
