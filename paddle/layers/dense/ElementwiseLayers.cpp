#include <limits>

#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/BatchedMatmul.h"
#include "paddle/ops/dense/Columns.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Shape.h"

namespace paddle {
namespace {

/// slope · x + intercept
Value slopeIntercept(LayerContext& layer) {
  const fn::Linear line{static_cast<float>(layer.config().slope()),
                        static_cast<float>(layer.config().intercept())};
  return map(line, layer.dense(0));
}

Value clip(LayerContext& layer) {
  const ClipConfig& limits = layer.config().inputs(0).clip_conf();
  return map(
      fn::Clamp{.low = static_cast<float>(limits.min()), .high = static_cast<float>(limits.max())},
      layer.dense(0));
}

/// s · x, with one s for each row.
Value scaling(LayerContext& layer) {
  const Value s = layer.dense(0, 1);
  return scaleRows(s, layer.sized(1));
}

/// x to the power s, with one s for each row.
Value power(LayerContext& layer) {
  const Value s = layer.dense(0, 1);
  return raiseRows(s, layer.sized(1));
}

/// s · a + (1 − s) · b, with one s for each row.
Value interpolation(LayerContext& layer) {
  const Value s = layer.dense(0, 1);
  const Value a = layer.dense(1, layer.size());
  const Value b = layer.dense(2, layer.size());
  return scaleRows(s, a) + scaleRows(map(fn::Linear{-1, 1}, s), b);
}

/// w · x + bias, where both are single numbers.
Value scaleShift(LayerContext& layer) {
  const Value z = layer.sized(0) * layer.weight(0, 1, 1);
  return layer.hasBias() ? addBias(z, repeatWhole(layer.bias(1), z.width())) : z;
}

/// max(x, 0) + w · min(x, 0), where `partial_sum` columns in a row share a w.
Value parametricRelu(LayerContext& layer) {
  const Value x = layer.sized(0);
  const int64_t shared = layer.config().partial_sum();
  if (shared < 1 || x.width() % shared != 0)
    layer.fail("partial_sum is {}, which does not divide its size, {}", shared, x.width());
  const Value slopes = repeatEachColumn(layer.weight(0, 1, x.width() / shared), shared);
  const Value negative = map(fn::Clamp{.low = -std::numeric_limits<float>::infinity()}, x);
  return map(fn::Relu{}, x) + scaleColumns(negative, slopes);
}

/// (x − offset) ∘ factor, by the rows of a table of statistics.
Value normalizeData(LayerContext& layer) {
  enum Statistic { kMin, kInverseRange, kMean, kInverseStd, kDecimalFactor, kCount };
  const Value x = layer.sized(0);
  const Value table = withRowsOf(kCount * x.width(), layer.weight(0, kCount, x.width()));
  const auto row = [&](int64_t k) {
    return columnsOf(table, {k * x.width(), (k + 1) * x.width()});
  };
  const auto minus = [&](Statistic k) { return addBias(x, map(fn::Linear{-1}, row(k))); };

  const std::string& strategy = layer.config().data_norm_strategy();
  if (strategy == "z-score") return scaleColumns(minus(kMean), row(kInverseStd));
  if (strategy == "min-max") return scaleColumns(minus(kMin), row(kInverseRange));
  if (strategy != "decimal-scaling") layer.fail("unknown data_norm_strategy '{}'", strategy);
  return scaleColumns(x, row(kDecimalFactor));
}

const LayerTypes kElementwiseTypes = {{"slope_intercept", slopeIntercept},
                                      {"clip", clip},
                                      {"scaling", scaling},
                                      {"power", power},
                                      {"interpolation", interpolation},
                                      {"scale_shift", scaleShift},
                                      {"prelu", parametricRelu},
                                      {"data_norm", normalizeData}};

}  // namespace
}  // namespace paddle
