#include "paddle/data/ImageSchema.h"

#include <algorithm>

#include "paddle/data/tables/Targets.h"

namespace paddle {

const ImageSource* imageSourceOf(const TrainerConfig& config) {
  for (const DataConfig* data : {&config.data_config(), &config.test_data_config()}) {
    if (data->has_images()) return &data->images();
  }
  return nullptr;
}

void inferImageSchema(TrainerConfig& config) {
  const ImageSource& source = *imageSourceOf(config);
  const ModelConfig& model = config.model_config();
  const auto label = std::ranges::find(model.layers(), source.label_layer(), &LayerConfig::name);
  if (label == model.layers().end() ||
      std::ranges::count(model.input_layer_names(), label->name()) == 0)
    return;

  config.clear_table_schema();
  InputSchema& input = *config.mutable_table_schema()->add_inputs();
  input.mutable_declared()->set_layer(label->name());
  input.mutable_declared()->set_kind(TableInput::CLASS);
  input.set_size(static_cast<int32_t>(label->size()));
  input.set_table_width(1);
  input.add_positions(0);
  *input.mutable_classes() = source.class_names();
  findTargets(model, *config.mutable_table_schema());
}

std::vector<std::string> imageClassesIn(const TableSchema& schema) {
  if (schema.inputs_size() != 1) return {};
  return {schema.inputs(0).classes().begin(), schema.inputs(0).classes().end()};
}

}  // namespace paddle
