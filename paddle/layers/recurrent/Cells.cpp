#include "paddle/layers/recurrent/Cells.h"

#include "paddle/ops/recurrent/Gru.h"
#include "paddle/ops/recurrent/Lstm.h"

namespace paddle {
namespace {

kernel::CellFunction cellFunction(const LayerContext& layer, const std::string& name) {
  if (name.empty() || name == "linear") return kernel::CellFunction::kLinear;
  if (name == "sigmoid") return kernel::CellFunction::kSigmoid;
  if (name == "tanh") return kernel::CellFunction::kTanh;
  if (name == "relu") return kernel::CellFunction::kRelu;
  layer.fail("its activations must be sigmoid, tanh, relu or linear, not '{}'", name);
}

Value lstmStepLayer(LayerContext& layer) {
  const Value sums = layer.dense(0, 4 * layer.size());
  return lstmStep(sums, layer.dense(1, layer.size()), cellBias(layer, 3), cellFunctions(layer));
}

Value gruStepLayer(LayerContext& layer) {
  const Value x = layer.dense(0, 3 * layer.size());
  return gruStep(x, layer.dense(1, layer.size()), cellWeight(layer, 3), cellBias(layer, 3),
                 cellFunctions(layer));
}

/// InputReader has already selected the output that `input_layer_argument` names.
Value getOutputLayer(LayerContext& layer) { return layer.dense(0, layer.size()); }

const LayerTypes kCellTypes = {
    {"lstm_step", lstmStepLayer}, {"gru_step", gruStepLayer}, {"get_output", getOutputLayer}};

}  // namespace

kernel::CellFunctions cellFunctions(LayerContext& layer) {
  return {.candidate = cellFunction(layer, layer.takeActivation()),
          .gate = cellFunction(layer, layer.config().active_gate_type()),
          .state = cellFunction(layer, layer.config().active_state_type())};
}

Value cellWeight(const LayerContext& layer, int64_t blocks) {
  return layer.flatWeight(0, blocks * layer.size() * layer.size());
}

std::optional<Value> cellBias(const LayerContext& layer, int64_t blocks) {
  return layer.hasBias() ? std::optional(layer.bias(blocks * layer.size())) : std::nullopt;
}

}  // namespace paddle
