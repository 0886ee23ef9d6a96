#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/Columns.h"
#include "paddle/ops/dense/FusedLinear.h"

namespace paddle {
namespace {

/// Σ xᵢ · Wᵢ + bias
Value fullyConnected(LayerContext& layer) {
  std::vector<Value> terms;
  for (int i = 0; i < layer.inputCount(); ++i) {
    const Value x = layer.denseOrSparse(i);
    terms.push_back(matmul(x, layer.weight(i, x.width(), layer.size())));
  }
  return layer.withBias(sum(terms));
}

/// Σ xᵢ + bias
Value addTogether(LayerContext& layer) {
  std::vector<Value> terms;
  terms.reserve(layer.inputCount());
  for (int i = 0; i < layer.inputCount(); ++i) terms.push_back(layer.dense(i, layer.size()));
  return layer.withBias(sum(terms));
}

Value concatenate(LayerContext& layer) { return concat(layer.allDense()); }

const LayerTypes kBasicTypes = {
    {"fc", fullyConnected}, {"addto", addTogether}, {"concat", concatenate}};

}  // namespace
}  // namespace paddle
