#include "paddle/data/tables/SchemaFile.h"
#include "tests/fuzz/ReadTable.h"

namespace paddle {

/// The config agrees with the file, so that what the file says is used.
void readFuzzed(const Path& path) {
  static const Path kTable = memoryFile();
  static const Path kLater = memoryFile();
  auto config = fromText<TrainerConfig>(R"(data_config { type: "table" table { held_out: 0.5 } })");
  *config.mutable_table_schema() = readSchema(path);
  for (const InputSchema& input : config.table_schema().inputs()) {
    if (input.size() > 1000) return;  // The config's sizes are trusted.
    *config.mutable_data_config()->mutable_table()->add_inputs() = input.declared();
    config.mutable_model_config()->add_input_layer_names(input.declared().layer());
    LayerConfig& layer = *config.mutable_model_config()->add_layers();
    layer.set_name(input.declared().layer());
    layer.set_size(input.size());
  }
  writeFile(kTable, "tree,a,b,c,word\nelm,1,2,3,4\noak,3,,1,2:1\n");
  for (const char* later : {"elm,1,2,3,4\n", "1;2,5;3;\n", "some, words\n\nmore\n"}) {
    writeFile(kLater, later);
    ignoringErrors([&] { readAsEachJob(reading(kTable, config), kLater); });
  }
}

}  // namespace paddle
