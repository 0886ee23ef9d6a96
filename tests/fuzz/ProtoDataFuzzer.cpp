#include "tests/fuzz/Fuzzer.h"
#include "tests/fuzz/ReadPass.h"

namespace paddle {

void readFuzzed(const Path& path) {
  auto config = fromText<TrainerConfig>(R"(model_config { input_layer_names: ["x", "label"] })");
  for (const char* type : {"proto", "proto_sequence_group"}) {
    config.mutable_data_config()->set_type(type);
    allowingRefusal([&] { readPass(reading(path, config)); });
  }
}

}  // namespace paddle
