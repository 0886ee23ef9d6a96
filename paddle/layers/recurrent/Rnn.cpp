#include "paddle/layers/Activations.h"
#include "paddle/layers/LayerContext.h"
#include "paddle/layers/recurrent/Cells.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/recurrent/GridLstm.h"
#include "paddle/ops/recurrent/Gru.h"
#include "paddle/ops/recurrent/Lstm.h"
#include "paddle/ops/recurrent/SimpleRnn.h"

namespace paddle {
namespace {

bool carriesStateForward(const LayerContext& layer) {
  if (!layer.carriesState()) return false;
  if (layer.config().reversed())
    layer.fail("--prev_batch_state cannot be used with a reversed layer");
  return true;
}

Value recurrentLayer(LayerContext& layer) {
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

Value lstmLayer(LayerContext& layer) {
  const Value x = layer.sequence(0, 4 * layer.size());
  return lstm(x, cellWeight(layer, 4), cellBias(layer, 7),
              {cellFunctions(layer), layer.config().reversed(), carriesStateForward(layer)});
}

Value gruLayer(LayerContext& layer) {
  if (layer.carriesState()) layer.fail("--prev_batch_state cannot be used with grumemory");
  const Value x = layer.sequence(0, 3 * layer.size());
  return gru(x, cellWeight(layer, 3), cellBias(layer, 3), cellFunctions(layer),
             layer.config().reversed());
}

Value mdLstmLayer(LayerContext& layer) {
  const auto& directions = layer.config().directions();
  const int64_t axes = directions.size();
  if (axes == 0) layer.fail("it needs a direction for each axis");
  const Value x = layer.sequence(0, (3 + axes) * layer.size());
  return gridLstm(x, cellWeight(layer, 3 + axes), cellBias(layer, 5 + 2 * axes),
                  cellFunctions(layer), {directions.begin(), directions.end()});
}

const LayerTypes kRnnTypes = {{"recurrent", recurrentLayer},
                              {"lstmemory", lstmLayer},
                              {"gated_recurrent", gruLayer},
                              {"mdlstmemory", mdLstmLayer}};

}  // namespace
}  // namespace paddle
