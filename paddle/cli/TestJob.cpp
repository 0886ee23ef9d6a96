#include <glog/logging.h>

#include "paddle/base/StagedFiles.h"
#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/cli/JobOutputs.h"
#include "paddle/cli/Jobs.h"
#include "paddle/cli/Predictions.h"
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
  if (!options.modelList.empty() || !options.initModelPath.empty()) {
    if (options.testWait != 0)
      fail("--test_wait cannot be used with --model_list or --init_model_path");
    if (options.modelList.empty()) return visit(options.initModelPath, 0);
    int number = 0;
    for (const std::string& folder : readList(options.modelList)) visit(folder, number++);
    if (number == 0) fail("{} names no model", options.modelList);
    return;
  }

  if (options.testPass < 0) {
    if (first.path) return visit(*first.path, 0);
    fail(
        "--job=test needs a model: give --init_model_path, --model_list, or --test_pass for a pass "
        "saved in {}",
        options.saveDir);
  }
  bool foundOne = false;
  for (int pass = options.testPass; pass < options.numPasses; ++pass) {
    if (!isDue(pass, options.savingPeriod)) continue;
    const Path folder = passFolder(options.saveDir, pass);
    if (options.testWait != 0) waitForPass(folder, pass);
    if (foundOne && !isComplete(folder)) {
      fail("there is no saved pass in {}; --num_passes={} would stop before it", folder.string(),
           pass);
    }
    visit(requireComplete(folder), pass);
    foundOne = true;
  }
  if (!foundOne) {
    fail("no pass from --test_pass={} to below --num_passes={} is a multiple of --saving_period={}",
         options.testPass, options.numPasses, options.savingPeriod);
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
struct TestBench {
  explicit TestBench(const Options& options)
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

/// Makes a new bench if the model was trained with another config or other columns than the last.
void loadModel(const Path& path, Options flags, std::optional<TestBench>& bench) {
  if (exists(path)) {
    const Checkpoint checkpoint = Checkpoint::find(path);
    if (descriptionOf(&checkpoint) != bench->description) {
      flags.modelList.clear();
      flags.initModelPath = path;
      bench.emplace(flags);
    }
  }
  bench->session.loadParameters(path);
}

}  // namespace

void runTestJob(const Options& flags) {
  std::optional<TestBench> bench(flags);
  const Options options = bench->session.options();
  const StartingPoint first = bench->session.start();
  std::optional<StagedFile> predictions;
  if (!options.predictOutputDir.empty()) {
    const Path path = Path(options.predictOutputDir) / fmt::format("rank-{:05}", options.trainerId);
    requireReplaceable(path, bench->session);
    createFolder(options.predictOutputDir);
    predictions.emplace(path);
  }
  const auto costOf = [&](const EvalResults& scores) {
    return predictions ? 0 : scores.meanCost();
  };

  forEachModel(options, first, [&](const Path& path, int number) {
    loadModel(path, flags, bench);
    Tester& tester = bench->tester;
    const EvalResults total = tester.run([&](int64_t batch, const EvalResults& scores) {
      if (predictions) {
        for (const auto& slice : tester.machine().outputs())
          predictions->file().write(predictionLines(slice));
      }
      LOG_IF(INFO, isDue(batch, options.logPeriod)) << fmt::format(
          " Batch={} samples={} AvgCost={:g}", batch, scores.samples, costOf(scores));
    });
    if (total.samples == 0) fail("there are no test samples in {}", tester.listName());
    LOG(INFO) << fmt::format(" Pass={} samples={} AvgCost={:g} Eval: {}", number, total.samples,
                             costOf(total), tester.machine().report(total));
  });
  if (predictions) predictions->publish();
}

}  // namespace paddle
