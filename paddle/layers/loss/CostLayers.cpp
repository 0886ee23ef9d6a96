#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Classification.h"
#include "paddle/ops/dense/Columns.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/loss/ElementwiseLosses.h"

namespace paddle {
namespace {

Value oneMinus(Value x) { return map(fn::Linear{-1, 1}, x); }
Value ln(Value x) { return map(fn::Log{}, x); }
Value times(float factor, Value x) { return map(fn::Linear{factor}, x); }

/// Only a dense label can follow a prediction whose width changes from batch to batch.
Value prediction(LayerContext& layer) {
  return layer.any(kLabel).type().isDense() ? layer.dense(kPrediction) : layer.sized(kPrediction);
}

Value residual(LayerContext& layer) {
  const Value x = prediction(layer);
  return x - targetFor(layer, kLabel, x);
}

/// −ln p[label]
Value multiClassCrossEntropy(LayerContext& layer) {
  const Value p = layer.dense(kPrediction);
  return minimize(layer, crossEntropy(p, layer.labels(kLabel, p)), kWeight);
}

/// −ln p[label] + ln Z + α (ln Z)², where Z = Σ p
Value selfNormalizedCrossEntropy(LayerContext& layer) {
  const Value p = layer.dense(kPrediction);
  const Value logZ = ln(sumEachRow(p));
  const auto alpha = static_cast<float>(layer.config().softmax_selfnorm_alpha());
  const Value penalty = logZ * map(fn::Linear{alpha, 1}, logZ);
  return minimize(layer, crossEntropy(p, layer.labels(kLabel, p)) + penalty, kWeight);
}

/// −Σ ln p over the label's columns − Σ ln(1 − p) over the others
Value multiBinaryCrossEntropy(LayerContext& layer) {
  const Value p = prediction(layer);
  const Value off = oneMinus(columnsOn(layer, kLabel, p));
  return minimize(layer, times(-1, sumEachRow(ln(map(fn::Abs{}, p - off)))), kWeight);
}

/// −Σ y ln p + (1 − y) ln(1 − p)
Value softBinaryCrossEntropy(LayerContext& layer) {
  const Value p = prediction(layer);
  const Value y = targetFor(layer, kLabel, p);
  const Value on = ln(p) * y;
  const Value off = ln(oneMinus(p));
  return minimize(layer, times(-1, sumEachRow(on + off * oneMinus(y))), kWeight);
}

/// Σ (x − label)²
Value squareError(LayerContext& layer) {
  return minimize(layer, sumEachRow(map(fn::Square{}, residual(layer))), kWeight);
}

Value smoothL1(LayerContext& layer) {
  return minimize(layer, sumEachRow(huber(residual(layer), 1)), kWeight);
}

Value huberRegression(LayerContext& layer) {
  const auto delta = static_cast<float>(layer.config().delta());
  if (!(delta >= 0)) layer.fail("delta is {}; it cannot be negative", delta);
  return minimize(layer, sumEachRow(huber(residual(layer), delta)), kWeight);
}

/// With the margin m = ±x: −4m below −1, (1 − m)² up to 1, and then 0.
Value huberClassification(LayerContext& layer) {
  const Value sign = map(fn::Linear{2, -1}, asNumbers(classIds(layer, kLabel, 2)));
  const Value shortfall = map(fn::Relu{}, oneMinus(layer.dense(kPrediction, 1) * sign));
  return minimize(layer, times(2, huber(shortfall, 2)), kWeight);
}

/// The cross entropy of σ(left − right) and the label.
Value rankCost(LayerContext& layer) {
  const Value lead = layer.dense(0, 1) - layer.dense(1, 1);
  return minimize(layer, logisticLoss(lead, numericLabel(layer, 2)), 3);
}

Value sumCost(LayerContext& layer) { return minimize(layer, sumEachRow(layer.dense(kPrediction))); }

/// All its work is done by the evaluator of the same type. Its value is 0.
Value validation(LayerContext& layer) { return filled(layer.dense(kPrediction), 1, 0); }

const LayerTypes kCostTypes = {
    {"multi-class-cross-entropy", multiClassCrossEntropy},
    {"multi_class_cross_entropy_with_selfnorm", selfNormalizedCrossEntropy},
    {"multi_binary_label_cross_entropy", multiBinaryCrossEntropy},
    {"soft_binary_class_cross_entropy", softBinaryCrossEntropy},
    {"square_error", squareError},
    {"smooth_l1", smoothL1},
    {"huber_regression", huberRegression},
    {"huber_classification", huberClassification},
    {"huber", huberClassification},
    {"rank-cost", rankCost},
    {"sum_cost", sumCost},
    {"auc-validation", validation},
    {"pnpair-validation", validation}};

}  // namespace
}  // namespace paddle
