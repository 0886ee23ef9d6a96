#include "tests/fuzz/Fuzzer.h"
#include "tests/fuzz/ReadPass.h"

namespace paddle {

void readFuzzed(const Path& path) {
  static const auto kConfig = fromText<TrainerConfig>(R"(
      model_config { input_layer_names: ["x", "label"] }
      data_config { type: "simple" feat_dim: 2 })");
  TrainerConfig config = reading(path, kConfig);
  readPass(config);
  // Now the file is parsed twice, and shuffled through buckets.
  config.mutable_data_config()->set_pool_memory(1000);
  readPass(config);
}

}  // namespace paddle
