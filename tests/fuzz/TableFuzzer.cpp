#include "tests/fuzz/ReadTable.h"

namespace paddle {
namespace {

TrainerConfig configFor(const std::string& table) {
  return fromText<TrainerConfig>(R"(
      model_config {
        input_layer_names: ["x", "y", "z"]
        layers: [{ name: "x" size: 2 }, { name: "y" size: 4 }, { name: "z" size: 9 },
                 { name: "cost" type: "multi-class-cross-entropy"
                   inputs: [{ input_layer_name: "x" }, { input_layer_name: "y" }] }] }
      data_config { type: "table" table { )" +
                                 table + "} }");
}

}  // namespace

/// Two form feeds separate the training file from a later one. Without them, both are the whole
/// input.
void readFuzzed(const Path& path) {
  static const std::array kConfigs{configFor(R"(header: true held_out: 0.2
          inputs { layer: "x" standardize: true missing_is_mean: true
                   columns: [{ name: "a" }, { name: "b" ends_range: true }] }
          inputs { layer: "y" kind: CLASS columns { name: "y" } }
          inputs { layer: "z" kind: WORD_SEQUENCE columns { name: "text" } })"),
                                   configFor(R"(held_out: 0.2
          inputs { layer: "x" missing: 0 columns: [{ position: 0 }, { position: 1 }] }
          inputs { layer: "y" kind: CATEGORY columns { position: -1 } }
          inputs { layer: "z" kind: CATEGORIES
                   columns: [{ position: 1 }, { position: -1 ends_range: true }] })"),
                                   configFor(R"(encoding: "gb18030"
          inputs { layer: "x" kind: WORD_BAG columns { position: 1 } }
          inputs { layer: "y" kind: CLASS columns { position: 0 } }
          inputs { layer: "z" kind: CATEGORY columns { position: 0 } })"),
                                   configFor(R"(held_out: 0.2 holdout { time { position: 0 } }
          inputs { layer: "x" kind: DATE_PARTS date_parts: [DAY, HOUR] columns { position: 0 } }
          inputs { layer: "y" kind: CLASSES columns { position: 1 } }
          inputs { layer: "z" kind: WORD_SEQUENCE split: CHARS columns { position: -1 } })"),
                                   configFor(R"(format: LIBSVM header: true
          inputs { layer: "x" kind: SPARSE columns { name: "features" } }
          inputs { layer: "y" kind: CLASS columns { name: "label" } }
          inputs { layer: "z" kind: WORD_BAG columns { name: "comment" } })")};
  static const Path kTraining = memoryFile();
  static const Path kLater = memoryFile();
  const std::string text = readFile(path);
  const size_t split = text.find("\f\f");
  writeFile(kTraining, text.substr(0, split));
  writeFile(kLater, split == std::string::npos ? text : text.substr(split + 2));
  for (const TrainerConfig& declared : kConfigs)
    ignoringErrors([&] { readAsEachJob(reading(kTraining, declared), kLater); });
}

}  // namespace paddle
