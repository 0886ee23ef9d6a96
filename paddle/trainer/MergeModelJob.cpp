#include "paddle/machine/InferenceModel.h"
#include "paddle/parameter/MergedModel.h"
#include "paddle/trainer/JobOutputs.h"
#include "paddle/trainer/Jobs.h"

namespace paddle {

void runMergeModelJob(const Options& options) {
  Experiment experiment(options, [&](TrainerConfig& config) {
    if (!options.layers.empty())
      *config.mutable_model_config() = inferenceModel(config.model_config(), options.layers);
  });
  requireReplaceableOutputs(experiment);
  experiment.setStartingValues();
  StagedFile merged(options.modelFile);
  writeMergedModel(merged.file(), experiment.config(), experiment.parameters());
  merged.publish();
}

}  // namespace paddle
