#include "paddle/machine/InferenceModel.h"
#include "paddle/parameter/ParameterFile.h"
#include "paddle/trainer/Jobs.h"

namespace paddle {

void runMergeModelJob(Experiment& experiment) {
  const Options& options = experiment.options();
  TrainerConfig packed = experiment.config();
  if (!options.layers.empty())
    *packed.mutable_model_config() = inferenceModel(packed.model_config(), options.layers);
  experiment.loadParameters(options.initModelPath);
  const std::string config = packed.SerializeAsString();
  const int64_t configBytes = std::ssize(config);

  StagedFile merged(options.modelFile);
  merged.file().write(std::span(&configBytes, 1));
  merged.file().write(config);
  for (const Parameter& parameter : experiment.parameters()) writeValues(merged.file(), parameter);
  merged.publish();
}

}  // namespace paddle
