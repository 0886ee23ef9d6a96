#pragma once

#include "paddle/proto/ModelConfig.pb.h"
#include "paddle/proto/Tables.pb.h"

namespace paddle {

/// Marks the inputs that are the model's targets, and the layers that predict them. The schema is
/// left unchanged for a model without cost layers.
void findTargets(const ModelConfig& model, TableSchema& schema);

/// The same before there is a network: marks the inputs of `as_target`, or else the only labels.
void guessTargets(TableSchema& schema);

/// Gives the cost layers the weights of balanced classes, and the evaluators the units of scaled
/// targets. Fails if the predictions of an `as_target` could not be scaled back.
void applyTargets(const TableSchema& schema, ModelConfig& model);

/// What 1 in a prediction is in the units of each column. Empty unless the input is standardized.
std::vector<double> targetScales(const InputSchema& input);

/// The input whose classes or numbers a layer predicts, or null.
const InputSchema* targetOf(const TableSchema& schema, const std::string& layer);

/// For the ids that a beam search generates: the decoder's label, whose vocabulary they are in.
/// That is the sequence of their size that has an end word, and that the generating model does not
/// read. Null if there is not just one, or for another layer.
const InputSchema* generatedWords(const TableSchema& schema, const ModelConfig& model,
                                  const std::string& layer);

}  // namespace paddle
