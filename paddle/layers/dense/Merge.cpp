#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Shape.h"

namespace paddle {
namespace {

/// Σ xᵢ + bias
Value addtoLayer(LayerContext& layer) {
  std::vector<Value> summands;
  summands.reserve(layer.inputCount());
  for (int i = 0; i < layer.inputCount(); ++i) summands.push_back(layer.dense(i, layer.size()));
  return layer.withBias(sum(summands));
}

Value concatLayer(LayerContext& layer) { return concat(layer.allDense()); }

const LayerTypes kMergeTypes = {{"addto", addtoLayer}, {"concat", concatLayer}};

}  // namespace
}  // namespace paddle
