#include "paddle/data/tables/Survey.h"
#include "tests/fuzz/Fuzzer.h"
#include "tests/fuzz/ReadPass.h"

namespace paddle {
namespace {

TrainerConfig configFor(const std::string& table) {
  return fromText<TrainerConfig>(R"(
      model_config { input_layer_names: ["x", "y", "z"]
                     layers: [{ name: "x" size: 2 }, { name: "y" size: 4 }, { name: "z" size: 9 }] }
      data_config { type: "table" table { )" +
                                 table + "} }");
}

}  // namespace

void readFuzzed(const Path& path) {
  static const std::array kConfigs{configFor(R"(header: true held_out: 0.2
          inputs { layer: "x" standardize: true missing_is_mean: true
                   columns: [{ name: "a" }, { name: "b" ends_range: true }] }
          inputs { layer: "y" kind: CLASS columns { name: "y" } }
          inputs { layer: "z" kind: WORD_SEQUENCE columns { name: "text" } })"),
                                   configFor(R"(
          inputs { layer: "x" missing: 0 columns: [{ position: 0 }, { position: 1 }] }
          inputs { layer: "y" kind: CATEGORY columns { position: -1 } }
          inputs { layer: "z" kind: CATEGORIES
                   columns: [{ position: 1 }, { position: -1 ends_range: true }] })"),
                                   configFor(R"(format: LIBSVM header: true
          inputs { layer: "x" kind: WORD_BAG columns { name: "comment" } }
          inputs { layer: "y" kind: CLASS columns { name: "label" } }
          inputs { layer: "z" kind: SPARSE columns { name: "features" } })")};
  for (const TrainerConfig& declared : kConfigs) {
    allowingRefusal([&] {
      TrainerConfig config = reading(path, declared);
      surveyTables(config);
      readPass(config);
    });
  }
}

}  // namespace paddle
