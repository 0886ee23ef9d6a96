#include "paddle/graph/ops/Sum.h"
#include "paddle/layers/LayerContext.h"

namespace paddle {
namespace {

/// Row `id` of the table, or zeros for the id −1.
Value tableProjection(LayerContext& layer, int i) {
  const int64_t rows = layer.any(i).width();
  return product(layer.rowIds(i, rows), layer.weight(i, rows, layer.size()));
}

/// Σ projections + bias
Value mixed(LayerContext& layer) {
  std::vector<Value> terms;
  for (int i = 0; i < layer.inputCount(); ++i) {
    const std::string& type = layer.config().inputs(i).proj_conf().type();
    if (type != "table") layer.fail("projections of type '{}' are not built yet", type);
    terms.push_back(tableProjection(layer, i));
  }
  return layer.withBias(sum(terms));
}

const LayerTypes kTypes = {{"mixed", mixed}};

}  // namespace
}  // namespace paddle
