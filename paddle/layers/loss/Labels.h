#pragma once

#include <optional>

#include "paddle/layers/LayerContext.h"

// What costs and evaluators make of their inputs. No gradient flows into a label or a weight.

namespace paddle {

enum CostInput { kPrediction, kLabel, kWeight };

/// Input i as dense rows as wide as the prediction. It may be dense or sparse.
Value targetFor(const InputReader& reader, int i, Value prediction);

/// 1 in each column that input i has on: its id, its sparse entries whatever their values, or its
/// dense values above the threshold.
Value multiHotLabel(const InputReader& reader, int i, Value prediction, float threshold = 0.5);

/// Input i as one number for each row. It may be ids, or dense of size 1.
Value numericLabel(const InputReader& reader, int i);

/// The last column of input i, which in a binary model is the score of the positive class.
Value lastColumn(const InputReader& reader, int i);

/// Input i as ids below `classes`.
Value classIds(const LayerContext& layer, int i, int64_t classes);

/// Makes the costs an objective. Input `weight`, if the layer has it, scales each row's cost and
/// its gradient; `coeff` scales only the gradient.
Value addObjective(const LayerContext& layer, Value costs,
                   std::optional<int> weight = std::nullopt);

/// Only a dense label can follow a prediction whose width changes from batch to batch.
Value prediction(LayerContext& layer);

/// For a layer whose first input, and its label if it has one, must be sequences.
Value sequencePrediction(LayerContext& layer);

}  // namespace paddle
