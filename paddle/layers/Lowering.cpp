#include "paddle/layers/Lowering.h"

#include <glog/logging.h>

#include <set>

#include "paddle/layers/Activations.h"
#include "paddle/layers/LayerContext.h"
#include "paddle/layers/recurrent/Group.h"
#include "paddle/ops/dense/Dropout.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/GradientFlow.h"
#include "paddle/ops/dense/Logging.h"

namespace paddle {
namespace {

/// More than fits in any memory, but small enough that arithmetic on sizes cannot overflow.
constexpr uint64_t kMaxSize = uint64_t{1} << 44;

/// v1's dropout is not the inverted kind: it scales at test time, and checkpoints depend on that.
Value withDropout(LayerContext& layer, Value y) {
  const auto rate = static_cast<float>(layer.config().drop_rate());
  if (rate == 0) return y;
  if (!(rate > 0 && rate <= 1)) layer.fail("drop_rate is {}; it must be from 0 to 1", rate);
  if (layer.config().active_type() == "softmax") {
    layer.fail("drop_rate cannot be used with a softmax activation; put a dropout_layer after it");
  }
  if (layer.config().inverted_dropout())
    return layer.isTraining() ? dropout(y, rate, rate < 1 ? 1 / (1 - rate) : 0) : y;
  return layer.isTraining() ? dropout(y, rate) : map(fn::Linear{1 - rate}, y);
}

/// Whether a gradient_layer differentiates by this layer.
bool isGradientInput(const LayerConfig& layer, const ModelConfig& model) {
  return std::ranges::any_of(model.layers(), [&](const LayerConfig& other) {
    return other.type() == "gradient" && other.inputs_size() > 1 &&
           other.inputs(1).input_layer_name() == layer.name();
  });
}

bool hasGradientPrinter(const LayerConfig& layer, const ModelConfig& model) {
  return std::ranges::any_of(model.evaluators(), [&](const EvaluatorConfig& evaluator) {
    return evaluator.type() == "gradient_printer" &&
           std::ranges::count(evaluator.input_layers(), layer.name()) > 0;
  });
}

}  // namespace

Lowering::Lowering(const ModelConfig& model, const Parameters& parameters,
                   std::span<const TensorType> slots, LoweringOptions options)
    : model_(model), slots_(slots), parameters_(parameters), options_(std::move(options)) {
  CHECK_EQ(std::ssize(slots), model.input_layer_names_size());
  if (model.type() != "nn" && model.type() != "recurrent_nn")
    fail("models of type '{}' are not supported", model.type());
  for (int i = 0; i < std::ssize(parameters); ++i) parameterIndices_[parameters[i].name()] = i;

  for (const LayerConfig& config : model.layers()) configs_[config.name()] = &config;

  std::set<std::string> inGroups;
  for (const SubModelConfig& group : model.sub_models()) {
    if (group.is_recurrent_layer_group())
      inGroups.insert(group.layer_names().begin(), group.layer_names().end());
  }
  for (const LayerConfig& config : model.layers()) {
    if (!inGroups.contains(config.name())) add(config);
  }
}

void Lowering::addStep(const SubModelConfig& group, Graph& step) {
  Graph* outer = std::exchange(graph_, &step);
  for (const std::string& name : group.layer_names()) add(config(name));
  graph_ = outer;
}

void Lowering::add(const LayerConfig& config) {
  if (outputs_.contains(config.name())) return;  // An agent layer, which its group has defined.
  const SourceLocation location = graph_->location = locationOf(config);
  if (config.size() > kMaxSize)
    fail("{} has size {}, which cannot fit in memory", location.describe(), config.size());
  if (config.type() == "recurrent_layer_group")
    return location.withMemoryErrorContext([&] { addRecurrentGroup(*this, config.name()); });
  location.withMemoryErrorContext(
      [&] { config.type() == "data" ? addDataLayer(config) : addLayer(config); });
  if (options_.logLayerStatistics && outputs_.contains(config.name()))
    logStatistics(layer(config.name()));
}

SourceLocation Lowering::locationOf(const LayerConfig& config) const {
  return {"layer", config.name(), config.source_line(),
          options_.placesLayers && runsOnHost(config)};
}

void Lowering::addDataLayer(const LayerConfig& config) {
  const auto& names = model_.input_layer_names();
  const auto slot = static_cast<int>(std::ranges::find(names, config.name()) - names.begin());
  if (slot == names.size() || isInGroup()) return;  // An error only if something reads it.

  TensorType type = slots_[slot];
  const auto size = static_cast<int64_t>(config.size());
  if (type.kind != TensorKind::kId && type.width != size) {
    fail("data {} has size {}, but the data source declares it as {}({})",
         graph_->location.describe(), size, describe(type.kind, type.level), type.width);
  }
  type.width = size;
  outputs_[config.name()] = graph_->addSlot(slot, type);
}

void Lowering::addLayer(const LayerConfig& config) {
  LayerContext layer(*this, config);
  const LayerFunction* function = Registry<LayerFunction>::find(config.type());
  if (!function) layer.fail("unknown layer type '{}'", config.type());
  if (layer.inputCount() == 0) layer.fail("it has no inputs");

  const int64_t firstNewValue = std::ssize(graph_->values);
  Value y = (*function)(layer);
  if (hasGradientPrinter(config, model_)) y = logGradient(y);
  if (y.type().isDense()) y = withDropout(layer, activate(layer, config.active_type(), y));
  if (config.error_clipping_threshold() > 0 && layer.isTraining()) {
    y = clipGradient(y, static_cast<float>(config.error_clipping_threshold()),
                     options_.logErrorClipping);
  }
  // A layer that passes its input on would share the derivative of that input's other readers.
  if (y.id < firstNewValue && isGradientInput(config, model_)) y = identity(y);
  outputs_[config.name()] = y;
}

void Lowering::define(const std::string& name, std::optional<Value> value) {
  outputs_.erase(name);
  if (value) outputs_[name] = *value;
}

const LayerConfig& Lowering::config(const std::string& name) const {
  const auto found = configs_.find(name);
  if (found == configs_.end())
    fail("{} reads '{}', which is no layer", graph_->location.describe(), name);
  return *found->second;
}

Value Lowering::layer(const std::string& name) const {
  if (const auto found = outputs_.find(name); found != outputs_.end()) return found->second;
  if (config(name).type() != "data")
    fail("{} reads layer '{}', which has no value there", graph_->location.describe(), name);
  fail(
      "{} reads data layer '{}', which gets no data, since no output depends on it; list all data "
      "layers in inputs(...)",
      graph_->location.describe(), name);
}

std::string Lowering::describeLayer(const std::string& name) const {
  return fmt::format("{} '{}'", configs_.at(name)->type() == "data" ? "data layer" : "layer", name);
}

const Parameter& Lowering::parameter(const std::string& name) const {
  const auto found = parameterIndices_.find(name);
  if (found == parameterIndices_.end())
    fail("{} lacks its parameter '{}'", graph_->location.describe(), name);
  return parameters_[found->second];
}

Value Lowering::parameterValue(const std::string& name) {
  const Parameter& found = parameter(name);
  return graph_->addParameter(parameterIndices_.at(name), found);
}

}  // namespace paddle
