#include <glog/logging.h>

#include <limits>

#include "paddle/cli/Caller.h"
#include "paddle/cli/Jobs.h"
#include "paddle/cli/ModelSummary.h"
#include "paddle/cli/ProgressBar.h"
#include "paddle/trainer/Trainer.h"
#include "paddle/trainer/callbacks/DefaultCallbacks.h"

namespace paddle {
namespace {

constexpr size_t kMaxLayersInSummary = 20;

/// Fails for options with which training would save nothing. MPI and the config can change them,
/// so this cannot be part of parsing the flags.
void requireTrainingToSave(const Options& options) {
  if (options.communicator.isSingleRank() && options.trainerId != 0) {
    fail(
        "--trainer_id={} names one of several trainers, but this one is alone. Leave the flag out, "
        "and to have several, start them with mpirun",
        options.trainerId);
  }
  if (options.numPasses == 0)
    fail("--num_passes=0 would train and save nothing; `paddle check` tries a config out");
  constexpr int kPassLimit = std::numeric_limits<int>::max();
  if (int64_t{options.startPass} + std::max(options.numPasses, 1) > kPassLimit) {
    fail(
        "--start_pass={} and --num_passes={} go past pass {}, the last that can be numbered. "
        "--num_passes=-1 trains until it is stopped",
        options.startPass, options.numPasses, kPassLimit - 1);
  }
}

class ProgressBarCallback : public Callback {
 public:
  void onPassStart(Trainer& trainer) override {
    const bool isEndless = trainer.options().numPasses < 0;
    bar_.startPass(fmt::format("pass {}", trainer.pass()),
                   isEndless ? 0 : trainer.endPass() - trainer.pass() - 1,
                   trainer.resumedSamples());
  }
  void onBatchEnd(Trainer& trainer, const BatchEnd& end) override {
    bar_.addBatch(end.batch.size, trainer.loader()->samplesLeft());
    if (end.cost) bar_.addCost(*end.cost);
  }
  void onTestStart(Trainer& /*trainer*/) override { bar_.showActivity("testing"); }
  void onSaveStart(Trainer& /*trainer*/) override { bar_.showActivity("saving"); }

 private:
  ProgressBar bar_{/*isShown=*/true};
};

}  // namespace

void checkPredictOutputDir(const Session& session) {
  const Options& options = session.options();
  if (options.testing.predictOutputDir.empty()) return;
  if (options.job == Job::kTrain && session.config().has_test_data_config())
    fail("--predict_output_dir works only with --job=test");
  LOG(WARNING) << "--predict_output_dir has no effect without --job=test";
}

void runTrainJob(Session& session) {
  const Options& options = session.options();
  requireTrainingToSave(options);
  checkPredictOutputDir(session);
  Callbacks callbacks = defaultCallbacks(session);
  if (options.logging.progressBar)
    callbacks.insert(callbacks.begin(), std::make_unique<ProgressBarCallback>());
  Trainer trainer(session, std::move(callbacks));

  for (const std::string& line : modelSummary(session.config().model_config(), session.parameters(),
                                              trainer.loader()->slots(), kMaxLayersInSummary))
    LOG(INFO) << line;
  LOG_IF(INFO, options.resume && trainer.pass() >= trainer.endPass())
      << "All passes are done already";
  tellCaller("save_dir", options.saving.dir);
  trainer.fit();
}

}  // namespace paddle
