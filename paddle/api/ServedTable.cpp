#include "paddle/api/ServedTable.h"

#include "paddle/data/tables/Targets.h"
#include "paddle/parameter/MergedModel.h"

namespace paddle {

ServedTable ServedTable::of(const TrainerConfig& config) {
  ServedTable table{config.table_schema(), tableFormatOf(config)};
  // Version 1 of columns.json does not say which layer predicts which label.
  if (table.schema.version() == 1) table.schema.set_version1_rules(true);
  findTargets(config.model_config(), table.schema);
  return table;
}

void ServedTable::toTableUnits(const std::string& layer, LayerOutput& output) const {
  const InputSchema* target = targetOf(schema, layer);
  if (!target || !output.value || !output.value->type.isDense()) return;
  const std::vector<double> scales = targetScales(*target);
  if (std::ssize(scales) != output.value->type.width) return;
  std::vector<float>& values = output.value->values;
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t column = i % scales.size();
    values[i] =
        static_cast<float>(values[i] * scales[column] + target->means(static_cast<int>(column)));
  }
}

const google::protobuf::RepeatedPtrField<std::string>* ServedTable::namesOf(
    const ModelConfig& model, const std::string& layer) const {
  if (const InputSchema* words = generatedWords(schema, model, layer)) return &words->vocabulary();
  const InputSchema* target = targetOf(schema, layer);
  if (!target) return nullptr;
  return target->classes().empty() ? &target->vocabulary() : &target->classes();
}

}  // namespace paddle
