#include "tests/fuzz/Fuzzer.h"
#include "tests/fuzz/ReadPass.h"

namespace paddle {

void readFuzzed(const Path& path) {
  auto config = fromText<TrainerConfig>(R"(model_config { input_layer_names: ["x", "label"] })");
  for (const char* type : {"proto", "proto_sequence_group"}) {
    config.mutable_data_config()->set_type(type);
    // With little memory the file is parsed twice, and shuffled through buckets.
    for (const int64_t memory : {1 << 20, 1000}) {
      config.mutable_data_config()->set_pool_memory(memory);
      ignoringErrors([&] { readPass(reading(path, config)); });
    }
  }
}

}  // namespace paddle
