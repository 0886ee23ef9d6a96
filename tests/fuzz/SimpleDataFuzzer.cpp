#include "tests/fuzz/Fuzzer.h"
#include "tests/fuzz/ReadPass.h"

namespace paddle {

void readFuzzed(const Path& path) {
  static const auto kConfig = fromText<TrainerConfig>(R"(
      model_config { input_layer_names: ["x", "label"] }
      data_config { type: "simple" feat_dim: 2 })");
  readPass(reading(path, kConfig));
}

}  // namespace paddle
