#include "paddle/layers/Activations.h"
#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/SparseOps.h"

namespace paddle {
namespace {

/// Σ xᵢ · Wᵢ + bias
Value fcLayer(LayerContext& layer) {
  std::vector<Value> summands;
  for (int i = 0; i < layer.inputCount(); ++i) {
    const Value x = layer.denseOrSparse(i);
    summands.push_back(matmul(x, layer.weight(i, x.width(), layer.size())));
  }
  return layer.withBias(sum(summands));
}

/// selective_fc without a selection: Σ xᵢ · Wᵢᵀ + bias
Value allColumns(LayerContext& layer) {
  std::vector<Value> summands;
  for (int i = 0; i < layer.inputCount(); ++i) {
    const Value x = layer.denseOrSparse(i);
    const Value weight = layer.weight(i, layer.size(), x.width());
    summands.push_back(matmulTransposed(x, weight, layer.size()));
  }
  return layer.withBias(sum(summands));
}

/// The same, computed only at the entries of the selection.
Value selectedColumns(LayerContext& layer, Value selection) {
  std::vector<Value> summands;
  for (int i = 0; i < layer.inputCount() - 1; ++i) {
    const Value x = layer.denseOrSparse(i);
    summands.push_back(sampledMatmul(x, layer.weight(i, layer.size(), x.width()), selection));
  }
  if (layer.hasBias()) {
    const Value columns = entriesAsRows(selection, /*onesOnly=*/true);
    const Value bias = layer.bias(layer.size());
    summands.push_back(bias.width() == 1 ? matmul(columns, bias)
                                         : matmulTransposed(columns, bias, 1));
  }
  return sum(summands);
}

Value selectiveFcLayer(LayerContext& layer) {
  const LayerConfig& config = layer.config();
  if (!config.has_selected_colums()) return allColumns(layer);
  if (layer.inputCount() < 2) layer.fail("it needs an input and a selection");
  const Value selection = layer.sparse(layer.inputCount() - 1, layer.size());
  const Value z = selectedColumns(layer, selection);
  if (layer.isTraining() || !config.selective_fc_pass_generation())
    return entriesAsDense(z, selection);

  // Lowering activates only dense outputs, so a sparse one is activated here.
  const Value y = config.active_type() == "softmax" ? sparseSoftmax(z, selection)
                                                    : activate(layer, config.active_type(), z);
  return toSparse(y, selection);
}

const LayerTypes kLinearTypes = {{"fc", fcLayer}, {"selective_fc", selectiveFcLayer}};

}  // namespace
}  // namespace paddle
