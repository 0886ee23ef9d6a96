#include "paddle/ops/dense/Elementwise.h"
#include <limits>
#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Shape.h"

namespace paddle {
namespace {

/// slope · x + intercept
Value slopeInterceptLayer(LayerContext& layer) {
  const fn::Linear line{static_cast<float>(layer.config().slope()),
                        static_cast<float>(layer.config().intercept())};
  return map(line, layer.dense(0));
}

Value clipLayer(LayerContext& layer) {
  const ClipConfig& limits = layer.config().inputs(0).clip_conf();
  return map(
      fn::Clamp{.low = static_cast<float>(limits.min()), .high = static_cast<float>(limits.max())},
      layer.dense(0));
}

/// s · x, with one s for each row.
Value scalingLayer(LayerContext& layer) {
  const Value s = layer.dense(0, 1);
  return scaleRows(s, layer.sized(1));
}

/// x to the power s, with one s for each row.
Value powerLayer(LayerContext& layer) {
  const Value s = layer.dense(0, 1);
  return powRows(s, layer.sized(1));
}

/// s · a + (1 − s) · b, with one s for each row.
Value interpolationLayer(LayerContext& layer) {
  const Value s = layer.dense(0, 1);
  const Value a = layer.dense(1, layer.size());
  const Value b = layer.dense(2, layer.size());
  return scaleRows(s, a) + scaleRows(map(fn::Linear{-1, 1}, s), b);
}

/// w · x + bias, where w and bias are scalars.
Value scaleShiftLayer(LayerContext& layer) {
  const Value z = layer.sized(0) * layer.weight(0, 1, 1);
  return layer.hasBias() ? addBias(z, tile(layer.bias(1), z.width())) : z;
}

/// PReLU: max(x, 0) + w · min(x, 0), where `partial_sum` adjacent columns share a w.
Value preluLayer(LayerContext& layer) {
  const Value x = layer.sized(0);
  const int64_t groupSize = layer.config().partial_sum();
  if (groupSize < 1 || x.width() % groupSize != 0)
    layer.fail("partial_sum is {}, which does not divide its size, {}", groupSize, x.width());
  const Value slopes = repeatInterleave(layer.weight(0, 1, x.width() / groupSize), groupSize);
  const Value negative = map(fn::Clamp{.low = -std::numeric_limits<float>::infinity()}, x);
  return map(fn::Relu{}, x) + scaleColumns(negative, slopes);
}

const LayerTypes kElementwiseTypes = {{"slope_intercept", slopeInterceptLayer},
                                      {"clip", clipLayer},
                                      {"scaling", scalingLayer},
                                      {"power", powerLayer},
                                      {"interpolation", interpolationLayer},
                                      {"scale_shift", scaleShiftLayer},
                                      {"prelu", preluLayer}};

}  // namespace
}  // namespace paddle
