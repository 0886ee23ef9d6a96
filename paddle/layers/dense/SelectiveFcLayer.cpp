#include "paddle/layers/Activations.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/SparseOps.h"

namespace paddle {
namespace {

/// Σ xᵢ · Wᵢᵀ + bias
Value allColumns(LayerContext& layer) {
  std::vector<Value> terms;
  for (int i = 0; i < layer.inputCount(); ++i) {
    const Value x = layer.denseOrSparse(i);
    const Value weight = layer.weight(i, layer.size(), x.width());
    terms.push_back(matmulTransposed(x, weight, layer.size()));
  }
  return layer.withBias(sum(terms));
}

/// The same, for each entry of the selection.
Value selectedColumns(LayerContext& layer, Value selection) {
  std::vector<Value> terms;
  for (int i = 0; i < layer.inputCount() - 1; ++i) {
    const Value x = layer.denseOrSparse(i);
    terms.push_back(sampledMatmul(x, layer.weight(i, layer.size(), x.width()), selection));
  }
  if (layer.hasBias()) {
    const Value columns = entriesAsRows(selection, /*onesOnly=*/true);
    const Value bias = layer.bias(layer.size());
    terms.push_back(bias.width() == 1 ? matmul(columns, bias) : matmulTransposed(columns, bias, 1));
  }
  return sum(terms);
}

Value selectiveFullyConnected(LayerContext& layer) {
  const LayerConfig& config = layer.config();
  if (!config.has_selected_colums()) return allColumns(layer);
  if (layer.inputCount() < 2) layer.fail("it needs an input and a selection");
  const Value selection = layer.sparse(layer.inputCount() - 1, layer.size());
  const Value z = selectedColumns(layer, selection);
  if (layer.isTraining() || !config.selective_fc_pass_generation())
    return entriesSideBySide(z, selection);

  // A sparse result is final, so it is activated here.
  const Value y = config.active_type() == "softmax" ? softmaxOfEntries(z, selection)
                                                    : activate(layer, config.active_type(), z);
  return entriesInPlace(y, selection);
}

const LayerTypes kSelectiveFcTypes = {{"selective_fc", selectiveFullyConnected}};

}  // namespace
}  // namespace paddle
