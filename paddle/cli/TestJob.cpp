#include <glog/logging.h>

#include "paddle/base/StagedFiles.h"
#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/checkpoint/CheckpointLookup.h"
#include "paddle/cli/Jobs.h"
#include "paddle/cli/OutputChecks.h"
#include "paddle/cli/Predictions.h"
#include "paddle/cli/TestReport.h"
#include "paddle/cli/predict/Destination.h"
#include "paddle/data/FileList.h"
#include "paddle/trainer/Tester.h"

namespace paddle {
namespace {

void waitForPass(const Path& folder, int pass) {
  for (int seconds = 0; !isComplete(folder); ++seconds) {
    LOG_IF(INFO, seconds % 60 == 0) << "Waiting for parameters of pass " << pass;
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
}

/// Calls `visit(folder, number)` for each model that the options name.
void forEachModel(const Options& options, const StartingPoint& first,
                  const std::function<void(const Path&, int)>& visit) {
  if (!options.testing.modelList.empty() || !options.initModelPath.empty()) {
    if (options.testing.wait != 0)
      fail("--test_wait cannot be used with --model_list or --init_model_path");
    if (options.testing.modelList.empty()) return visit(options.initModelPath, 0);
    int number = 0;
    for (const std::string& folder : readList(options.testing.modelList)) visit(folder, number++);
    if (number == 0) fail("{} names no model", options.testing.modelList);
    return;
  }

  if (options.testing.firstPass < 0) {
    if (first.path) return visit(*first.path, 0);
    fail(
        "--job=test needs a model: give --model_dir or --init_model_path, --model_list, or "
        "--test_pass for a pass "
        "saved in {}",
        options.saving.dir);
  }
  bool foundOne = false;
  for (int pass = options.testing.firstPass; pass < options.numPasses; ++pass) {
    if (!isDue(pass, options.saving.period)) continue;
    const Path folder = passFolder(options.saving.dir, pass);
    if (options.testing.wait != 0) waitForPass(folder, pass);
    if (foundOne && !isComplete(folder)) {
      fail("there is no saved pass in {}; --num_passes={} would stop before it", folder.string(),
           pass);
    }
    visit(requireComplete(folder), pass);
    foundOne = true;
  }
  if (!foundOne) {
    fail("no pass from --test_pass={} to below --num_passes={} is a multiple of --saving_period={}",
         options.testing.firstPass, options.numPasses, options.saving.period);
  }
}

void readInput(const std::string& input, TrainerConfig& config) {
  if (input.empty()) return;
  if (!config.has_test_data_config() && !config.has_data_config())
    fail("the config has no test data or training data, to show how --input is read");
  if (!config.has_test_data_config()) *config.mutable_test_data_config() = config.data_config();
  config.mutable_test_data_config()->set_for_test(true);
  overrideInput(input, *config.mutable_test_data_config());
}

/// Equal for checkpoints that differ only in their parameters' values.
std::string descriptionOf(const Checkpoint* checkpoint) {
  if (!checkpoint) return "0";
  std::string description = checkpoint->isVersion1() ? "1" : "0";
  for (const char* name : {kManifestFile, kSchemaFile})
    description += checkpoint->has(name) ? checkpoint->read(name) : "";
  return description;
}

/// The network and the test data, as one checkpoint describes them.
struct TestSetup {
  explicit TestSetup(const Options& options)
      : session(options,
                [&](TrainerConfig& config) { readInput(options.prediction.input, config); }),
        tester(session, LoaderMode::kTestJob),
        description(descriptionOf(session.checkpoint())) {
    requireReplaceableOutputs(session);
  }

  Session session;
  Tester tester;
  std::string description;
};

/// Makes a new setup if the model was trained with another config or other columns than the last.
void loadModel(const Path& path, Options flags, std::optional<TestSetup>& setup) {
  if (exists(path)) {
    const Checkpoint checkpoint = Checkpoint::find(path);
    if (descriptionOf(&checkpoint) != setup->description) {
      flags.testing.modelList.clear();
      flags.initModelPath = path;
      setup.emplace(flags);
    }
  }
  setup->session.loadParameters(path);
}

}  // namespace

void runTestJob(const Options& flags) {
  std::optional<Destination> report;
  if (flags.testing.report != Options::Testing::Report::kNone)
    report.emplace(flags.prediction.output);
  std::optional<TestSetup> setup(flags);
  if (report) requireReplaceable(report->path(), setup->session);
  const Options options = setup->session.options();
  const StartingPoint first = setup->session.start();
  std::optional<StagedFile> predictions;
  if (!options.testing.predictOutputDir.empty()) {
    const Path path =
        Path(options.testing.predictOutputDir) / fmt::format("rank-{:05}", options.trainerId);
    requireReplaceable(path, setup->session);
    createFolder(options.testing.predictOutputDir);
    predictions.emplace(path);
  }
  // As in v1, the cost is logged as 0 when predictions are written.
  const auto costOf = [&](const EvalResults& results) {
    return predictions ? 0 : results.meanCost();
  };

  std::vector<TestedModel> tested;
  forEachModel(options, first, [&](const Path& path, int number) {
    loadModel(path, flags, setup);
    Tester& tester = setup->tester;
    const EvalResults total = tester.run([&](int64_t batch, const EvalResults& results) {
      if (predictions) {
        for (const auto& replica : tester.machine().outputs())
          predictions->file().write(predictionLines(replica));
      }
      LOG_IF(INFO, options.logging.batchLines && isDue(batch, options.logging.period))
          << fmt::format(" Batch={} samples={} AvgCost={:g}", batch, results.samples,
                         costOf(results));
    });
    if (total.samples == 0) fail("there are no test samples in {}", tester.loader().name());
    LOG(INFO) << fmt::format(" Pass={} samples={} AvgCost={:g} Eval: {}", number, total.samples,
                             costOf(total), tester.machine().report(total));
    tested.push_back({is_directory(path) ? resolveCheckpoint(path) : path, total.samples,
                      tester.machine().program().metrics(total)});
  });
  if (predictions) predictions->publish();
  if (!report || !options.communicator.isRoot()) return;
  report->write(testReport(tested, options.testing.report));
  report->finish();
}

}  // namespace paddle
