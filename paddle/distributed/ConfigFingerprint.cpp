#include "paddle/distributed/ConfigFingerprint.h"

#include "paddle/base/Checksum.h"
#include "paddle/base/Text.h"

namespace paddle {
namespace {

void addFields(const std::string& owner, const google::protobuf::Message& message,
               std::vector<std::string>& lines) {
  const std::string text = message.DebugString();
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty()) lines.push_back(fmt::format("{} in {}", trimmed(line), owner));
  }
}

}  // namespace

std::vector<std::string> fingerprintOf(const TrainerConfig& config) {
  std::vector<std::string> lines{config.has_test_data_config() ? "test data" : "no test data"};
  addFields("the settings", config.opt_config(), lines);

  ModelConfig model = config.model_config();
  for (LayerConfig& layer : *model.mutable_layers()) {
    layer.clear_source_line();
    addFields(fmt::format("layer '{}'", layer.name()), layer, lines);
  }
  for (const ParameterConfig& parameter : model.parameters())
    addFields(fmt::format("parameter '{}'", parameter.name()), parameter, lines);
  for (EvaluatorConfig& evaluator : *model.mutable_evaluators()) {
    evaluator.clear_result_file();
    addFields(fmt::format("evaluator '{}'", evaluator.name()), evaluator, lines);
  }
  for (PretrainedModel& pretrained : *model.mutable_pretrained()) {
    for (PretrainedModel::File& file : *pretrained.mutable_files())
      file.set_content(
          fmt::format("{} with checksum {:x}", file.name(), checksumOf(file.content())));
  }
  model.clear_layers();
  model.clear_parameters();
  model.clear_evaluators();
  addFields("the model", model, lines);
  addFields("the columns", config.table_schema(), lines);
  return lines;
}

std::vector<std::string> fingerprintOf(const ModelConfig& model,
                                       std::span<const TensorType> slots) {
  std::vector<std::string> lines;
  lines.reserve(slots.size());
  for (int i = 0; i < std::ssize(slots); ++i) {
    lines.push_back(fmt::format("{} for data layer '{}'", describe(slots[i].kind, slots[i].level),
                                model.input_layer_names(i)));
  }
  return lines;
}

}  // namespace paddle
