#include "paddle/layers/LayerContext.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Ids.h"
#include "paddle/ops/dense/Reductions.h"
#include "paddle/ops/loss/CrossEntropy.h"
#include "paddle/ops/loss/ElementwiseLosses.h"

namespace paddle {
namespace {

Value oneMinus(Value x) { return map(fn::Linear{-1, 1}, x); }

Value ln(Value x) { return map(fn::Log{}, x); }

Value times(float factor, Value x) { return map(fn::Linear{factor}, x); }

/// −ln p[label], times any weight of the label's class
Value crossEntropyLayer(LayerContext& layer) {
  const Value p = layer.dense(kPrediction);
  const Value labels = layer.labels(kLabel, p);
  Value costs = crossEntropy(p, labels);
  if (const auto& weights = layer.config().class_weights(); !weights.empty())
    costs = costs * weightOfId(labels, {weights.begin(), weights.end()});
  return addObjective(layer, costs, kWeight);
}

/// −ln p[label] + ln Z + α (ln Z)², where Z = Σ p
Value crossEntropyWithSelfNormLayer(LayerContext& layer) {
  const Value p = layer.dense(kPrediction);
  const Value logZ = ln(rowSum(p));
  const auto alpha = static_cast<float>(layer.config().softmax_selfnorm_alpha());
  const Value penalty = logZ * map(fn::Linear{alpha, 1}, logZ);
  return addObjective(layer, crossEntropy(p, layer.labels(kLabel, p)) + penalty, kWeight);
}

/// −Σ ln p over the label's columns − Σ ln(1 − p) over the others
Value multiBinaryLabelCrossEntropyLayer(LayerContext& layer) {
  const Value p = prediction(layer);
  const Value off = oneMinus(multiHotLabel(layer, kLabel, p));
  return addObjective(layer, times(-1, rowSum(ln(map(fn::Abs{}, p - off)))), kWeight);
}

/// −Σ y ln p + (1 − y) ln(1 − p)
Value softBinaryCrossEntropyLayer(LayerContext& layer) {
  const Value p = prediction(layer);
  const Value y = targetFor(layer, kLabel, p);
  const Value on = ln(p) * y;
  const Value off = ln(oneMinus(p));
  return addObjective(layer, times(-1, rowSum(on + off * oneMinus(y))), kWeight);
}

/// The modified Huber loss of the margin m = ±x: −4m below −1, (1 − m)² up to 1, and then 0.
Value huberClassificationLayer(LayerContext& layer) {
  const Value sign = map(fn::Linear{2, -1}, toFloat(classIds(layer, kLabel, 2)));
  const Value shortfall = map(fn::Relu{}, oneMinus(layer.dense(kPrediction, 1) * sign));
  return addObjective(layer, times(2, huberLoss(shortfall, 2)), kWeight);
}

const LayerTypes kClassificationTypes = {
    {"multi-class-cross-entropy", crossEntropyLayer},
    {"multi_class_cross_entropy_with_selfnorm", crossEntropyWithSelfNormLayer},
    {"multi_binary_label_cross_entropy", multiBinaryLabelCrossEntropyLayer},
    {"soft_binary_class_cross_entropy", softBinaryCrossEntropyLayer},
    {"huber_classification", huberClassificationLayer},
    {"huber", huberClassificationLayer}};

}  // namespace
}  // namespace paddle
