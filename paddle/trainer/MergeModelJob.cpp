#include "paddle/parameter/ParameterFile.h"
#include "paddle/trainer/Jobs.h"

namespace paddle {

void runMergeModelJob(Experiment& experiment) {
  experiment.loadParameters(experiment.options().initModelPath);
  const std::string config = experiment.config().SerializeAsString();
  const int64_t configBytes = std::ssize(config);

  StagedFile merged(experiment.options().modelFile);
  merged.file().write(std::span(&configBytes, 1));
  merged.file().write(config);
  for (const Parameter& parameter : experiment.parameters()) writeValues(merged.file(), parameter);
  merged.publish();
}

}  // namespace paddle
