#include "paddle/layers/dense/Mixed.h"

#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/image/Nhwc.h"

namespace paddle {
namespace {

template <class Lower>
Lower functionOf(const LayerContext& layer, const std::string& type) {
  const Lower* function = Registry<Lower>::find(type);
  if (!function) layer.fail("unknown projection or operator type '{}'", type);
  return *function;
}

/// The outputs of the layer's projections and operators, in input order. An operator counts at its
/// first operand.
std::vector<Value> projectInputs(LayerContext& layer) {
  std::vector<Value> outputs;
  for (int i = 0; i < layer.inputCount(); ++i) {
    if (const LayerInputConfig& input = layer.config().inputs(i); input.has_proj_conf()) {
      const ProjectionConfig& config = input.proj_conf();
      outputs.push_back(functionOf<ProjectionFunction>(layer, config.type())(layer, i, config));
    }
    for (const OperatorConfig& config : layer.config().operator_confs()) {
      if (config.input_indices_size() == 2 && config.input_indices(0) == i)
        outputs.push_back(functionOf<OperatorFunction>(layer, config.type())(layer, config));
    }
  }
  if (outputs.empty()) layer.fail("its inputs must be projections or operators");
  return outputs;
}

/// Adds the bias. With `shared_biases`, which is for convolutions, it has one element for each
/// channel.
Value withMixedBias(const LayerContext& layer, Value z) {
  if (!layer.hasBias() || !layer.config().shared_biases()) return layer.withBias(z);
  const int64_t count = layer.config().bias_size();
  if (count < 1 || z.width() % count != 0)
    layer.fail("its size, {}, cannot be shared out among {} biases", z.width(), count);
  return addChannelBias(z, layer.bias(count), count);
}

/// Σ projections + Σ operators + bias
Value mixedLayer(LayerContext& layer) { return withMixedBias(layer, sum(projectInputs(layer))); }

Value concatProjectionsLayer(LayerContext& layer) {
  return withMixedBias(layer, concat(projectInputs(layer)));
}

const LayerTypes kMixedTypes = {{"mixed", mixedLayer}, {"concat2", concatProjectionsLayer}};

}  // namespace
}  // namespace paddle
