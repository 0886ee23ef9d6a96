#include <glog/logging.h>

#include <cmath>

#include "paddle/base/Files.h"
#include "paddle/cli/HumanReadable.h"
#include "paddle/cli/Jobs.h"
#include "paddle/cli/ModelSummary.h"
#include "paddle/cli/ProgressBar.h"
#include "paddle/optimizer/SgdThreadUpdater.h"
#include "paddle/trainer/Divergence.h"
#include "paddle/trainer/callbacks/EarlyStopping.h"

namespace paddle {
namespace {

/// A check must not write over a result file, or fill the log with an untrained model's outputs.
ModelConfig withoutPrinters(ModelConfig model) {
  auto& evaluators = *model.mutable_evaluators();
  const auto prints = [](const EvaluatorConfig& each) { return each.type().ends_with("_printer"); };
  evaluators.erase(std::remove_if(evaluators.begin(), evaluators.end(), prints), evaluators.end());
  return model;
}

/// A data loader, and the model compiled for it.
struct CheckedData {
  CheckedData(Session& session, const ModelConfig& model, LoaderMode mode)
      : isTraining(mode == LoaderMode::kTraining),
        loader(session.openDataLoader(mode)),
        machine(model, session.parameters(), loader.slots(), session.workers(),
                session.machineOptions(isTraining ? Mode::kTrain : Mode::kTest)) {
    loader.setIdLimits(machine.program().idLimits());
  }

  bool isTraining;
  DataLoader loader;
  GradientMachine machine;
};

/// The loader validates each slot of a sample, but only the layers can tell whether they match.
void checkAllBatches(CheckedData& data, const Session& session) {
  const int64_t limit = session.options().diagnostics.checkBatches;
  const RandomKey key = session.random()["check"];
  const std::string& name = data.loader.name();
  ProgressBar bar(session.options().logging.progressBar);
  bar.startPass(name, 0);
  data.loader.startPass(key);

  int64_t batches = 0;
  int64_t samples = 0;
  for (Batch batch; (limit == 0 || batches < limit) && data.loader.next(batch);) {
    ++batches;
    samples += std::ssize(batch.samples);
    // In a test, an untrained batch norm may well overflow.
    if (!std::isfinite(data.machine.forwardInParts(batch, key)) && data.isTraining)
      failDiverged(fmt::format("in batch {} of {}", batches, name), data.machine, batch, key);
    data.machine.takeResults();
    bar.addBatch(batch.size, data.loader.samplesLeft());
  }
  bar.showActivity("");
  if (samples == 0) fail("there are no samples in {}", name);
  writeToStandardOutput(
      fmt::format("{} data: {}{} samples of {} are fine\n", data.isTraining ? "Training" : "Test",
                  batches == limit ? "the first " : "all ", readableCount(samples), name));
}

}  // namespace

void runCheckJob(Session& session) {
  const TrainerConfig& config = session.config();
  const ModelConfig model = withoutPrinters(config.model_config());
  std::optional<CheckedData> training;
  std::optional<CheckedData> test;
  // A config that only generates or tests has no training data.
  if (config.has_data_config() || !config.has_test_data_config())
    training.emplace(session, model, LoaderMode::kTraining);
  if (config.has_test_data_config()) test.emplace(session, model, LoaderMode::kTestWhileTraining);

  // These fail wherever the start of training would.
  session.initializeParameters();
  if (session.options().stopping.tracksBestPass())
    MonitoredMetric::find(session.options(), test ? &test->machine : nullptr);
  if (training) {
    const SgdThreadUpdater updater(config.opt_config(), session.parameters(), session.workers());
  }

  const std::vector<TensorType> slots = (training ? training : test)->loader.slots();
  for (const std::string& line : modelSummary(model, session.parameters(), slots))
    writeToStandardOutput(line + "\n");
  if (training) checkAllBatches(*training, session);
  if (test) checkAllBatches(*test, session);
}

}  // namespace paddle
