#include "paddle/data/tables/SchemaFile.h"
#include "paddle/data/tables/Survey.h"
#include "tests/fuzz/Fuzzer.h"
#include "tests/fuzz/ReadPass.h"

namespace paddle {

/// The config agrees with the file, so that what the file says is used.
void readFuzzed(const Path& path) {
  static const Path kTable = memoryFile();
  writeFile(kTable, "a,b,y,text\n1,2,elm,some words\n3,,oak,2:1\n");
  auto config = fromText<TrainerConfig>(R"(data_config { type: "table" table { header: true } })");
  *config.mutable_table_schema() = readSchema(path);
  for (const InputSchema& input : config.table_schema().inputs()) {
    if (input.size() > 1000) return;  // The config's sizes are trusted.
    *config.mutable_data_config()->mutable_table()->add_inputs() = input.declared();
    config.mutable_model_config()->add_input_layer_names(input.declared().layer());
    LayerConfig& layer = *config.mutable_model_config()->add_layers();
    layer.set_name(input.declared().layer());
    layer.set_size(input.size());
  }
  config = reading(kTable, config);
  surveyTables(config);
  readPass(config);
}

}  // namespace paddle
