#pragma once

#include <optional>

#include "paddle/layers/LayerContext.h"

// Reads the predictions, labels and weights of cost layers and evaluators. No gradient flows into a
// label or a weight.

namespace paddle {

enum CostInput { kPrediction, kLabel, kWeight };

/// Input i as dense rows as wide as the prediction. It may be dense or sparse.
Value targetFor(const InputReader& reader, int i, Value prediction);

/// Input i as multi-hot rows: 1 at its id, at its sparse entries whatever their values, or where
/// its dense values exceed the threshold.
Value multiHotLabel(const InputReader& reader, int i, Value prediction, float threshold = 0.5);

/// Input i as one number for each row. It may be ids, or dense of size 1.
Value numericLabel(const InputReader& reader, int i);

/// The last column of input i, which in a binary model is the score of the positive class.
Value lastColumn(const InputReader& reader, int i);

/// Input i as ids below `classes`.
Value classIds(const LayerContext& layer, int i, int64_t classes);

/// Makes the costs a training objective. Input `weight`, if the layer has it, scales each row's
/// cost and gradient; `coeff` scales only the gradient.
Value addObjective(const LayerContext& layer, Value costs,
                   std::optional<int> weight = std::nullopt);

/// The layer's prediction. Its width may be variable only if the label is dense.
Value prediction(LayerContext& layer);

/// The prediction of a layer that needs it, and the label if there is one, to be a sequence.
Value sequencePrediction(LayerContext& layer);

}  // namespace paddle
