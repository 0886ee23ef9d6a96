#include "paddle/layers/Activations.h"
#include "paddle/ops/recurrent/GridLstm.h"
#include "paddle/ops/recurrent/Gru.h"
#include "paddle/ops/recurrent/Lstm.h"
#include "paddle/ops/recurrent/SimpleRnn.h"

namespace paddle {
namespace {

kernel::CellFunction cellFunction(const LayerContext& layer, const std::string& name) {
  if (name.empty() || name == "linear") return kernel::CellFunction::kLinear;
  if (name == "sigmoid") return kernel::CellFunction::kSigmoid;
  if (name == "tanh") return kernel::CellFunction::kTanh;
  if (name == "relu") return kernel::CellFunction::kRelu;
  layer.fail("its activations must be sigmoid, tanh, relu or linear, not '{}'", name);
}

kernel::CellFunctions cellFunctions(LayerContext& layer) {
  return {.candidate = cellFunction(layer, layer.takeActivation()),
          .gate = cellFunction(layer, layer.config().active_gate_type()),
          .state = cellFunction(layer, layer.config().active_state_type())};
}

Value weightOf(const LayerContext& layer, int64_t blocks) {
  return layer.flatWeight(0, blocks * layer.size() * layer.size());
}

std::optional<Value> biasOf(const LayerContext& layer, int64_t blocks) {
  return layer.hasBias() ? std::optional(layer.bias(blocks * layer.size())) : std::nullopt;
}

bool carriesStateForward(const LayerContext& layer) {
  if (!layer.carriesState()) return false;
  if (layer.config().reversed())
    layer.fail("--prev_batch_state cannot be used with a reversed layer");
  return true;
}

Value recurrent(LayerContext& layer) {
  const std::string& activation = layer.takeActivation();
  const std::optional<Function> function = elementwiseActivation(activation);
  if (!function && activation != "softmax")
    layer.fail("it cannot have the activation '{}'", activation);
  const Value x = layer.withBias(layer.sequence(0, layer.size()));
  return simpleRnn(x, layer.weight(0, layer.size(), layer.size()),
                   {.function = function.value_or(fn::Identity{}),
                    .isSoftmax = !function,
                    .reversed = layer.config().reversed(),
                    .carriesState = carriesStateForward(layer)});
}

Value lstmMemory(LayerContext& layer) {
  const Value x = layer.sequence(0, 4 * layer.size());
  return lstm(x, weightOf(layer, 4), biasOf(layer, 7),
              {cellFunctions(layer), layer.config().reversed(), carriesStateForward(layer)});
}

Value gruMemory(LayerContext& layer) {
  if (layer.carriesState()) layer.fail("--prev_batch_state cannot be used with grumemory");
  const Value x = layer.sequence(0, 3 * layer.size());
  return gru(x, weightOf(layer, 3), biasOf(layer, 3), cellFunctions(layer),
             layer.config().reversed());
}

Value gridLstmMemory(LayerContext& layer) {
  const auto& directions = layer.config().directions();
  const int64_t axes = directions.size();
  if (axes == 0) layer.fail("it needs a direction for each axis");
  const Value x = layer.sequence(0, (3 + axes) * layer.size());
  return gridLstm(x, weightOf(layer, 3 + axes), biasOf(layer, 5 + 2 * axes), cellFunctions(layer),
                  {directions.begin(), directions.end()});
}

Value oneLstmStep(LayerContext& layer) {
  const Value sums = layer.dense(0, 4 * layer.size());
  return lstmStep(sums, layer.dense(1, layer.size()), biasOf(layer, 3), cellFunctions(layer));
}

Value oneGruStep(LayerContext& layer) {
  const Value x = layer.dense(0, 3 * layer.size());
  return gruStep(x, layer.dense(1, layer.size()), weightOf(layer, 3), biasOf(layer, 3),
                 cellFunctions(layer));
}

/// Its input's `input_layer_argument` has picked the output already.
Value otherOutput(LayerContext& layer) { return layer.dense(0, layer.size()); }

const LayerTypes kRecurrentTypes = {{"recurrent", recurrent},       {"lstmemory", lstmMemory},
                                    {"gated_recurrent", gruMemory}, {"mdlstmemory", gridLstmMemory},
                                    {"lstm_step", oneLstmStep},     {"gru_step", oneGruStep},
                                    {"get_output", otherOutput}};

}  // namespace
}  // namespace paddle
