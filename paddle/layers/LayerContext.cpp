#include "paddle/layers/LayerContext.h"

#include "paddle/ops/dense/FusedLinear.h"

namespace paddle {
namespace {

std::vector<std::string> ofEachInput(const LayerConfig& config,
                                     const std::string& (LayerInputConfig::*field)() const) {
  std::vector<std::string> texts;
  for (const LayerInputConfig& input : config.inputs()) texts.push_back((input.*field)());
  return texts;
}

}  // namespace

LayerContext::LayerContext(Lowering& lowering, const LayerConfig& config)
    : InputReader(lowering, ofEachInput(config, &LayerInputConfig::input_layer_name),
                  ofEachInput(config, &LayerInputConfig::input_layer_argument)),
      config_(config) {}

Value LayerContext::weight(int i, int64_t rows, int64_t width) const {
  const std::string& name = config_.inputs(i).input_parameter_name();
  const Parameter& parameter = lowering_.parameter(name);
  if (parameter.globalRows() != rows || parameter.width() != width) {
    fail("it needs a weight of {} x {} for {}, but parameter '{}' is {} x {}", rows, width,
         describeInput(i), name, parameter.globalRows(), parameter.width());
  }
  return lowering_.parameterValue(name);
}

Value LayerContext::flatWeight(int i, int64_t size) const {
  const std::string& name = config_.inputs(i).input_parameter_name();
  if (const int64_t found = lowering_.parameter(name).size(); found != size) {
    fail("it needs a weight of size {}, but parameter '{}' has size {}", size, name, found);
  }
  return lowering_.parameterValue(name);
}

const std::string& LayerContext::takeActivation() {
  hasTakenActivation_ = true;
  return config_.active_type();
}

Value LayerContext::bias(int64_t size) const {
  const std::string& name = config_.bias_parameter_name();
  if (const int64_t found = lowering_.parameter(name).size(); found != size) {
    fail("it needs a bias of size {}, but parameter '{}' has size {}", size, name, found);
  }
  return lowering_.parameterValue(name);
}

Value LayerContext::withBias(Value z) const { return hasBias() ? addBias(z, bias(z.width())) : z; }

}  // namespace paddle
