#include "paddle/cli/Jobs.h"
#include "paddle/cli/OutputChecks.h"
#include "paddle/machine/InferenceModel.h"
#include "paddle/parameter/MergedModel.h"

namespace paddle {

void runMergeModelJob(const Options& options) {
  Session session(options, [&](TrainerConfig& config) {
    if (!options.layers.empty())
      *config.mutable_model_config() = inferenceModel(config.model_config(), options.layers);
  });
  requireReplaceableOutputs(session);
  session.initializeParameters();
  StagedFile merged(options.exporting.modelFile);
  writeMergedModel(merged.file(), session.config(), session.parameters());
  merged.publish();
}

}  // namespace paddle
