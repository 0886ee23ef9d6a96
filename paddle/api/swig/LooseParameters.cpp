#include "paddle/api/swig/LooseParameters.h"

#include <google/protobuf/text_format.h>

#include <random>

#include "paddle/api/swig/Settings.h"
#include "paddle/base/Cores.h"
#include "paddle/checkpoint/Checkpoint.h"
#include "paddle/parameter/Initialization.h"
#include "paddle/tensor/Workers.h"

namespace paddle::python {

std::vector<float> drawValues(std::span<const char> config) {
  ParameterConfig parsed;
  if (!parsed.ParseFromArray(config.data(), static_cast<int>(config.size())))
    fail("the config is not a ParameterConfig");
  const uint32_t seed = options().seed.value_or(Options::kDefaultSeed);
  Workers workers(cpuDevices(1), threadsToUse(options().compute.threads));
  Parameter parameter(parsed, workers.device());
  randomize(parameter, RandomKey(seed == 0 ? std::random_device()() : seed), workers);
  return parameter.values();
}

std::string savedParameterConfigs(const std::string& path) {
  const Manifest manifest = Checkpoint::find(path).manifest().value_or(Manifest());
  ModelConfig model;
  *model.mutable_parameters() = manifest.config().model_config().parameters();
  std::string text;
  google::protobuf::TextFormat::PrintToString(model, &text);
  return text;
}

}  // namespace paddle::python
