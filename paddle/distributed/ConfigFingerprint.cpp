#include "paddle/distributed/ConfigFingerprint.h"

#include "paddle/base/Text.h"

namespace paddle {
namespace {

void addFields(const std::string& owner, const google::protobuf::Message& message,
               std::vector<std::string>& facts) {
  const std::string text = message.DebugString();
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty()) facts.push_back(fmt::format("{} in {}", trimmed(line), owner));
  }
}

}  // namespace

std::vector<std::string> fingerprintOf(const TrainerConfig& config) {
  std::vector<std::string> facts{config.has_test_data_config() ? "test data" : "no test data"};
  addFields("the settings", config.opt_config(), facts);

  ModelConfig model = config.model_config();
  for (LayerConfig& layer : *model.mutable_layers()) {
    layer.clear_source_line();
    addFields(fmt::format("layer '{}'", layer.name()), layer, facts);
  }
  for (const ParameterConfig& parameter : model.parameters())
    addFields(fmt::format("parameter '{}'", parameter.name()), parameter, facts);
  for (EvaluatorConfig& evaluator : *model.mutable_evaluators()) {
    evaluator.clear_result_file();
    addFields(fmt::format("evaluator '{}'", evaluator.name()), evaluator, facts);
  }
  model.clear_layers();
  model.clear_parameters();
  model.clear_evaluators();
  addFields("the model", model, facts);
  addFields("the columns", config.table_schema(), facts);
  return facts;
}

std::vector<std::string> fingerprintOf(const ModelConfig& model, std::span<const Type> slots) {
  std::vector<std::string> facts;
  facts.reserve(slots.size());
  for (int i = 0; i < std::ssize(slots); ++i) {
    facts.push_back(fmt::format("{} for data layer '{}'", describe(slots[i].kind, slots[i].level),
                                model.input_layer_names(i)));
  }
  return facts;
}

}  // namespace paddle
