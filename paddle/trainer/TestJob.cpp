#include <glog/logging.h>

#include "paddle/trainer/CheckpointFolders.h"
#include "paddle/trainer/Jobs.h"
#include "paddle/trainer/Predictions.h"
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
void forEachModel(const Options& options, const std::function<void(const Path&, int)>& visit) {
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

}  // namespace

void runTestJob(Experiment& experiment) {
  const Options& options = experiment.options();
  Tester tester(experiment, Purpose::kTestJob);
  std::optional<StagedFile> predictions;
  if (!options.predictOutputDir.empty()) {
    createFolder(options.predictOutputDir);
    predictions.emplace(Path(options.predictOutputDir) /
                        fmt::format("rank-{:05}", options.trainerId));
  }
  const auto costOf = [&](const Scores& scores) { return predictions ? 0 : scores.meanCost(); };

  forEachModel(options, [&](const Path& folder, int number) {
    experiment.loadParameters(folder);
    const Scores total = tester.run([&](int64_t batch, const Scores& scores) {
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
