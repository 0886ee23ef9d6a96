#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/BatchedMatmul.h"
#include "paddle/ops/dense/Checks.h"
#include "paddle/ops/dense/Columns.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Rescaling.h"
#include "paddle/ops/dense/Shape.h"

namespace paddle {
namespace {

Value squaredNorm(Value x) { return sumEachRow(map(fn::Square{}, x)); }

/// x / √squaredNorms. No epsilon is added.
Value overNorm(Value x, Value squaredNorms) {
  requirePositive(squaredNorms, "it divides by the length of a vector, and one is all zeros");
  return x * map(fn::Reciprocal{}, map(fn::Sqrt{}, squaredNorms));
}

/// x / Σ x
Value sumToOneNorm(LayerContext& layer) {
  const Value x = rescaled(layer.dense(0));
  const Value total = sumEachRow(x);
  requirePositive(total, "it divides each row by its sum, and one has a sum of 0 or less");
  return x * map(fn::Reciprocal{}, total);
}

/// x / ‖x‖
Value rowL2Norm(LayerContext& layer) {
  const Value x = rescaled(layer.dense(0));
  return overNorm(x, squaredNorm(x));
}

/// ‖x − y‖
Value l2Distance(LayerContext& layer) {
  const Value x = layer.dense(0);
  const Value difference = x - layer.dense(1, x.width());
  const Value scales = normScales(difference);
  const Value length = map(fn::Sqrt{}, squaredNorm(rescaled(difference, scales)));
  return length * map(fn::Reciprocal{}, scales);
}

Value scaledCosine(const LayerContext& layer, Value dots, Value squaredNormA, Value squaredNormB) {
  return map(fn::Linear{static_cast<float>(layer.config().cos_scale())},
             overNorm(overNorm(dots, squaredNormA), squaredNormB));
}

/// scale · Σ a ∘ b / (‖a‖ ‖b‖)
Value cosine(LayerContext& layer) {
  const Value a = rescaled(layer.dense(0));
  const Value b = rescaled(repeatedIfSingle(layer.dense(1, a.width()), a));
  return scaledCosine(layer, sumEachRow(a * b), squaredNorm(a), squaredNorm(b));
}

/// The same for a and each block of b.
Value cosineWithEachBlock(LayerContext& layer) {
  const Value a = rescaled(layer.sized(0));
  const Value blocks = layer.dense(1, layer.size() * a.width());
  const Value b = rescaled(blocks, normScales(blocks, layer.size()));
  const Value blockNorms = dotEachBlock(filled(a, a.width(), 1), map(fn::Square{}, b));
  return scaledCosine(layer, dotEachBlock(a, b), squaredNorm(a), blockNorms);
}

const LayerTypes kRowNormTypes = {{"sum_to_one_norm", sumToOneNorm},
                                  {"row_l2_norm", rowL2Norm},
                                  {"l2_distance", l2Distance},
                                  {"cos", cosine},
                                  {"cos_vm", cosineWithEachBlock}};

}  // namespace
}  // namespace paddle
