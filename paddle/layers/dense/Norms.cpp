#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/BatchedMatmul.h"
#include "paddle/ops/dense/Checks.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Reductions.h"
#include "paddle/ops/dense/Rescaling.h"
#include "paddle/ops/dense/RowNorms.h"
#include "paddle/ops/dense/Shape.h"

namespace paddle {
namespace {

Value squaredNorm(Value x) { return rowSum(map(fn::Square{}, x)); }

/// x / √squaredNorms. No epsilon is added.
Value divideByNorm(Value x, Value squaredNorms) {
  requirePositive(squaredNorms, "it divides by the length of a vector, and one is all zeros");
  return x * map(fn::Reciprocal{}, map(fn::Sqrt{}, squaredNorms));
}

/// x / Σ x
Value sumToOneNormLayer(LayerContext& layer) {
  const Value x = rescale(layer.dense(0));
  const Value total = rowSum(x);
  requirePositive(total, "it divides each row by its sum, and one has a sum of 0 or less");
  return x * map(fn::Reciprocal{}, total);
}

/// x / ‖x‖
Value rowL2NormLayer(LayerContext& layer) {
  const Value x = rescale(layer.dense(0));
  return divideByNorm(x, squaredNorm(x));
}

/// (x − offset) ∘ factor, from a parameter with a row for each statistic.
Value dataNormLayer(LayerContext& layer) {
  enum Statistic { kMin, kInverseRange, kMean, kInverseStd, kDecimalFactor, kCount };
  const Value x = layer.sized(0);
  const Value statistics = reshape(layer.weight(0, kCount, x.width()), kCount * x.width());
  const auto row = [&](int64_t k) {
    return sliceColumns(statistics, {k * x.width(), (k + 1) * x.width()});
  };
  const auto minus = [&](Statistic k) { return addBias(x, map(fn::Linear{-1}, row(k))); };

  const std::string& strategy = layer.config().data_norm_strategy();
  if (strategy == "z-score") return scaleColumns(minus(kMean), row(kInverseStd));
  if (strategy == "min-max") return scaleColumns(minus(kMin), row(kInverseRange));
  if (strategy != "decimal-scaling") layer.fail("unknown data_norm_strategy '{}'", strategy);
  return scaleColumns(x, row(kDecimalFactor));
}

/// ‖x − y‖
Value l2DistanceLayer(LayerContext& layer) {
  const Value x = layer.dense(0);
  const Value difference = x - layer.dense(1, x.width());
  const Value scales = normScales(difference);
  const Value length = map(fn::Sqrt{}, squaredNorm(rescale(difference, scales)));
  return length * map(fn::Reciprocal{}, scales);
}

Value scaledCosine(const LayerContext& layer, Value dots, Value squaredNormA, Value squaredNormB) {
  return map(fn::Linear{static_cast<float>(layer.config().cos_scale())},
             divideByNorm(divideByNorm(dots, squaredNormA), squaredNormB));
}

/// scale · Σ a ∘ b / (‖a‖ ‖b‖)
Value cosSimLayer(LayerContext& layer) {
  const Value a = rescale(layer.dense(0));
  const Value b = rescale(broadcastRows(layer.dense(1, a.width()), a));
  return scaledCosine(layer, rowSum(a * b), squaredNorm(a), squaredNorm(b));
}

/// The cosine similarity of a with each row of the matrix in b.
Value cosSimVecMatLayer(LayerContext& layer) {
  const Value a = rescale(layer.sized(0));
  const Value blocks = layer.dense(1, layer.size() * a.width());
  const Value b = rescale(blocks, normScales(blocks, layer.size()));
  const Value blockNorms = batchedMatVec(fullLike(a, a.width(), 1), map(fn::Square{}, b));
  return scaledCosine(layer, batchedMatVec(a, b), squaredNorm(a), blockNorms);
}

float epsilonOf(const LayerContext& layer) {
  const auto epsilon = static_cast<float>(layer.config().epsilon());
  if (!(epsilon > 0)) layer.fail("epsilon is {}; it must be above 0", epsilon);
  return epsilon;
}

Value layerNormLayer(LayerContext& layer) {
  const Value x = layer.sized(0);
  return layerNorm(x, layer.flatWeight(0, x.width()),
                   layer.hasBias() ? std::optional(layer.bias(x.width())) : std::nullopt,
                   epsilonOf(layer));
}

Value rmsNormLayer(LayerContext& layer) {
  const Value x = layer.sized(0);
  return rmsNorm(x, layer.flatWeight(0, x.width()), epsilonOf(layer));
}

const LayerTypes kDenseNormTypes = {{"layer_norm", layerNormLayer},
                                    {"rms_norm", rmsNormLayer},
                                    {"sum_to_one_norm", sumToOneNormLayer},
                                    {"row_l2_norm", rowL2NormLayer},
                                    {"data_norm", dataNormLayer},
                                    {"l2_distance", l2DistanceLayer},
                                    {"cos", cosSimLayer},
                                    {"cos_vm", cosSimVecMatLayer}};

}  // namespace
}  // namespace paddle
