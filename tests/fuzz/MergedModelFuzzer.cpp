#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/parameter/MergedModel.h"
#include "paddle/parameter/ParameterFile.h"
#include "tests/fuzz/Fuzzer.h"

namespace paddle {

void readFuzzed(const Path& path) {
  static CpuDevice device;
  const std::string bytes = readFile(path);
  std::optional<MergedModel> merged = openMergedModel(bytes);
  if (!merged) return;
  for (const ParameterConfig& config : merged->config.model_config().parameters()) {
    Parameter parameter(config, device);
    readValues(merged->values, parameter);
  }
}

}  // namespace paddle
