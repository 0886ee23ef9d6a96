#include "paddle/graph/ops/Classification.h"
#include "paddle/graph/ops/Columns.h"
#include "paddle/graph/ops/Elementwise.h"
#include "paddle/graph/ops/GradientFlow.h"
#include "paddle/graph/ops/Sum.h"
#include "paddle/layers/LayerContext.h"

namespace paddle {
namespace {

enum Input { kPrediction, kLabel, kWeight };

/// A weight scales a row's cost and its gradient; `coeff` scales only the gradient.
Value minimize(LayerContext& layer, Value rowCosts) {
  if (layer.inputCount() > kWeight) rowCosts = rowCosts * stopGradient(layer.dense(kWeight, 1));
  return objective(rowCosts, static_cast<float>(layer.config().coeff()));
}

/// −ln p[label]
Value multiClassCrossEntropy(LayerContext& layer) {
  const Value p = layer.dense(kPrediction);
  return minimize(layer, crossEntropy(p, layer.labels(kLabel, p)));
}

/// Σ (x − label)²
Value squareError(LayerContext& layer) {
  const Value x = layer.dense(kPrediction);
  if (layer.any(kLabel).type().isSparse()) layer.fail("sparse labels are not built yet");
  const Value label = stopGradient(layer.dense(kLabel, x.width()));
  return minimize(layer, sumEachRow(map(fn::Square{}, x - label)));
}

const LayerTypes kTypes = {{"multi-class-cross-entropy", multiClassCrossEntropy},
                           {"square_error", squareError}};

}  // namespace
}  // namespace paddle
