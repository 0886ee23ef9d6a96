#include <glog/logging.h>

#include <cmath>

#include "paddle/base/Files.h"
#include "paddle/cli/Jobs.h"
#include "paddle/optimizer/SgdThreadUpdater.h"
#include "paddle/trainer/BestPass.h"
#include "paddle/trainer/Tester.h"
#include "paddle/trainer/watch/ModelTable.h"
#include "paddle/trainer/watch/ProgressBar.h"
#include "paddle/trainer/watch/Readable.h"

namespace paddle {
namespace {

/// A check must not write over a result file, or fill the log with an untrained model's outputs.
ModelConfig withoutPrinters(ModelConfig model) {
  auto& evaluators = *model.mutable_evaluators();
  const auto prints = [](const EvaluatorConfig& each) { return each.type().ends_with("_printer"); };
  evaluators.erase(std::remove_if(evaluators.begin(), evaluators.end(), prints), evaluators.end());
  return model;
}

/// A source, and the model as it is compiled for it.
struct Trial {
  Trial(Session& session, const ModelConfig& model, LoaderMode purpose)
      : isTraining(purpose == LoaderMode::kTraining),
        source(session.openDataLoader(purpose)),
        machine(model, session.parameters(), source.slots(), session.workers(),
                session.machineOptions(isTraining ? Mode::kTrain : Mode::kTest)) {
    source.setIdLimits(machine.program().idLimits());
  }

  bool isTraining;
  DataLoader source;
  GradientMachine machine;
};

/// Reading checks each sample by itself. Only the layers know whether its slots fit together.
void runThrough(Trial& trial, const Session& session) {
  const int64_t limit = session.options().checkBatches;
  const RandomKey key = session.random()["check"];
  const std::string& name = trial.source.name();
  ProgressBar bar(session.options().progressBar);
  bar.startPass(name, 0);
  trial.source.startPass(key);

  int64_t batches = 0;
  int64_t samples = 0;
  for (Batch batch; (limit == 0 || batches < limit) && trial.source.next(batch);) {
    ++batches;
    samples += std::ssize(batch.samples);
    // In a test, an untrained batch norm may well overflow.
    if (!std::isfinite(trial.machine.forward(batch, key)) && trial.isTraining)
      failDiverged(fmt::format("in batch {} of {}", batches, name), trial.machine, batch, key);
    trial.machine.takeResults();
    bar.addBatch(batch.size, trial.source.samplesLeft());
  }
  bar.say("");
  if (samples == 0) fail("there are no samples in {}", name);
  writeToStandardOutput(
      fmt::format("{} data: {}{} samples of {} are fine\n", trial.isTraining ? "Training" : "Test",
                  batches == limit ? "the first " : "all ", readableCount(samples), name));
}

}  // namespace

void runCheckJob(Session& session) {
  const TrainerConfig& config = session.config();
  const ModelConfig model = withoutPrinters(config.model_config());
  std::optional<Trial> training;
  std::optional<Trial> test;
  // A config that only generates or tests has no training data.
  if (config.has_data_config() || !config.has_test_data_config())
    training.emplace(session, model, LoaderMode::kTraining);
  if (config.has_test_data_config()) test.emplace(session, model, LoaderMode::kTestWhileTraining);

  // These refuse what training would refuse as it starts.
  session.setStartingValues();
  bestPassFor(session.options(), test ? &test->machine : nullptr);
  if (training) {
    const SgdThreadUpdater updater(config.opt_config(), session.parameters(), session.workers());
  }

  const std::vector<TensorType> slots = (training ? training : test)->source.slots();
  for (const std::string& line : modelTable(model, session.parameters(), slots))
    writeToStandardOutput(line + "\n");
  if (training) runThrough(*training, session);
  if (test) runThrough(*test, session);
}

}  // namespace paddle
