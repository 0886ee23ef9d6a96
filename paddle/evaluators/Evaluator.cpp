#include "paddle/evaluators/Evaluator.h"

#include <cmath>

#include "paddle/layers/recurrent/Group.h"
#include "paddle/ops/dense/Checks.h"

namespace paddle {
namespace {

std::unique_ptr<Evaluator> makeEvaluator(const EvaluatorConfig& config, Lowering& lowering) {
  EvaluatorContext context(lowering, config);
  const EvaluatorFunction* function = Registry<EvaluatorFunction>::find(config.type());
  if (!function) context.fail("unknown evaluator type '{}'", config.type());
  std::unique_ptr<Evaluator> evaluator = (*function)(context);
  evaluator->configName = config.name();
  return evaluator;
}

/// Sub-model 0 is the top level.
int subModelOf(const EvaluatorConfig& config, const ModelConfig& model) {
  for (int i = 0; i < model.sub_models_size(); ++i) {
    if (std::ranges::count(model.sub_models(i).evaluator_names(), config.name()) > 0) return i;
  }
  return 0;
}

}  // namespace

std::string Evaluator::report(const MetricState& state) const {
  std::string text;
  for (const MetricValue& metric : compute(state))
    text += fmt::format("{}{}={:g}", text.empty() ? "" : " ", metric.name, metric.value);
  return text;
}

std::optional<Value> EvaluatorContext::weights(int i) const {
  return i < inputCount() ? std::optional(dense(i, 1)) : std::nullopt;
}

std::string EvaluatorContext::metricPrefix() const {
  return config_.name().starts_with("__") ? "" : config_.name() + ".";
}

bool isPositiveLabel(float label) {
  return std::trunc(label) != 0 && label != static_cast<float>(kUnseenClass);
}

std::optional<ValueId> pinWeights(std::optional<Value> weights, Value rows) {
  if (!weights) return std::nullopt;
  requireSameRows({rows, *weights});
  return pin(*weights);
}

std::vector<std::unique_ptr<Evaluator>> makeEvaluators(const ModelConfig& model,
                                                       Lowering& lowering) {
  std::multimap<int, const EvaluatorConfig*> bySubModel;
  for (const EvaluatorConfig& config : model.evaluators())
    bySubModel.emplace(subModelOf(config, model), &config);

  std::vector<std::unique_ptr<Evaluator>> evaluators;
  for (const auto& [subModel, config] : bySubModel) {
    lowering.graph().location = {"evaluator", config->name()};
    evaluators.push_back(makeEvaluator(*config, lowering));
  }
  for (const LayerConfig& layer : model.layers()) {
    if (!hasBuiltInEvaluator(layer)) continue;
    EvaluatorConfig config;
    config.set_name(layer.name());
    config.set_type(layer.type());
    for (const auto& input : layer.inputs()) config.add_input_layers(input.input_layer_name());
    lowering.graph().location = {"layer", layer.name(), layer.source_line()};
    evaluators.push_back(makeEvaluator(config, lowering));
  }
  return evaluators;
}

}  // namespace paddle
