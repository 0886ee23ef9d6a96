#include "paddle/layers/LayerContext.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Reductions.h"
#include "paddle/ops/loss/ElementwiseLosses.h"

namespace paddle {
namespace {

Value residual(LayerContext& layer) {
  const Value x = prediction(layer);
  return x - targetFor(layer, kLabel, x);
}

/// Σ (x − label)²
Value squareErrorLayer(LayerContext& layer) {
  return addObjective(layer, rowSum(map(fn::Square{}, residual(layer))), kWeight);
}

Value smoothL1Layer(LayerContext& layer) {
  return addObjective(layer, rowSum(huberLoss(residual(layer), 1)), kWeight);
}

Value huberRegressionLayer(LayerContext& layer) {
  const auto delta = static_cast<float>(layer.config().delta());
  if (!(delta >= 0)) layer.fail("delta is {}; it cannot be negative", delta);
  return addObjective(layer, rowSum(huberLoss(residual(layer), delta)), kWeight);
}

Value sumCostLayer(LayerContext& layer) {
  return addObjective(layer, rowSum(layer.dense(kPrediction)));
}

const LayerTypes kRegressionTypes = {{"square_error", squareErrorLayer},
                                     {"smooth_l1", smoothL1Layer},
                                     {"huber_regression", huberRegressionLayer},
                                     {"sum_cost", sumCostLayer}};

}  // namespace
}  // namespace paddle
