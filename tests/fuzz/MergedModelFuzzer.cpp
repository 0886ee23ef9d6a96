#include "paddle/math/cpu/CpuDevice.h"
#include "paddle/parameter/MergedModel.h"
#include "paddle/parameter/ParameterFile.h"
#include "tests/fuzz/Fuzzer.h"

namespace paddle {

void readFuzzed(const Path& path) {
  static CpuDevice device;
  File file = File::open(path);
  const std::optional<ModelConfig> model = readMergedConfig(file);
  if (!model) return;
  for (const ParameterConfig& config : model->parameters()) {
    Parameter parameter(config, device);
    readValues(file, parameter);
  }
}

}  // namespace paddle
