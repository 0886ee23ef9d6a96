#include <cmath>

#include "paddle/backend/gpu/GpuDevice.h"
#include "paddle/backend/tests/TestDevices.h"
#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/trainer/tests/TrainerTest.h"

namespace paddle {
namespace {

using Values = std::vector<std::vector<float>>;

constexpr const char* kDense = "dense_config.py";
constexpr const char* kSparse = "sparse_config.py";

Values valuesOf(Session& session) {
  Values values;
  for (const Parameter& parameter : session.parameters()) values.push_back(parameter.values());
  return values;
}

float largestDifference(const Values& a, const Values& b) {
  float largest = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < a[i].size(); ++j)
      largest = std::max(largest, std::abs(a[i][j] - b[i][j]));
  }
  return largest;
}

struct RecordTestCost : Callback {
  explicit RecordTestCost(double& destination) : cost(destination) {}
  void onTestEnd(Trainer& /*trainer*/, const TestEnd& end) override {
    cost = end.metrics.results.meanCost();
  }
  double& cost;
};

class TrainerOnePass : public TrainerTest {
 protected:
  struct Result {
    Values raw;    // In the trainer, after it has tested and saved.
    Values saved;  // In the checkpoint.
    double testCost = 0;
  };

  /// Trains one pass. The test cost must fall, and must be that of the values that were saved.
  Result trainerOnePassTest(const std::string& configFile, bool useGpu, bool parallel,
                            int trainerCount = 1, double averageWindow = 0,
                            bool doAverageInCpu = false) {
    Options options = optionsFor(configFile);
    options.compute.useGpu = useGpu;
    options.compute.parallelNn = parallel;
    options.compute.allowOnlyOneModelOnOneGpu = false;
    options.compute.trainerCount = trainerCount;
    Session session(options);
    session.optimization().set_average_window(averageWindow);
    session.optimization().set_do_average_in_cpu(doAverageInCpu);

    double testCost = 0;
    Callbacks callbacks = defaultCallbacks(session);
    callbacks.push_back(std::make_unique<RecordTestCost>(testCost));
    Trainer trainer(session, std::move(callbacks));
    Tester tester(session, LoaderMode::kTestJob);
    const double costBefore = tester.run().meanCost();
    trainer.start();
    trainer.trainOnePass();
    Result result{.testCost = testCost};
    EXPECT_LT(result.testCost, costBefore / 2);

    result.raw = valuesOf(session);
    session.loadParameters(passFolder(options.saving.dir, 0));
    result.saved = valuesOf(session);
    EXPECT_EQ(tester.run().meanCost(), result.testCost);
    return result;
  }

  void expectThreadCountsToAgree(const std::string& configFile, double averageWindow) {
    const Result one = trainerOnePassTest(configFile, false, false, 1, averageWindow);
    for (const int threads : {2, 3}) {
      const Result several = trainerOnePassTest(configFile, false, false, threads, averageWindow);
      EXPECT_LT(largestDifference(several.saved, one.saved), 1e-4) << threads << " threads";
    }
  }

  void expectAveragingToLeaveTrainingAlone(const std::string& configFile) {
    const Result plain = trainerOnePassTest(configFile, false, false);
    const Result averaged = trainerOnePassTest(configFile, false, false, 1, 0.5, true);
    EXPECT_TRUE(plain.saved == plain.raw);
    EXPECT_TRUE(averaged.raw == plain.raw);
    EXPECT_GT(largestDifference(averaged.saved, averaged.raw), 0.01);
    EXPECT_GT(averaged.testCost, plain.testCost);  // The average lags behind.
  }
};

TEST_F(TrainerOnePass, CpuThreadCountsAgree) { expectThreadCountsToAgree(kDense, 0); }

TEST_F(TrainerOnePass, CpuThreadCountsAgreeOnASparseAverage) {
  expectThreadCountsToAgree(kSparse, 0.5);
}

TEST_F(TrainerOnePass, AverageWindow) { expectAveragingToLeaveTrainingAlone(kDense); }

// This crashed v1, which put the raw values aside in a gradient buffer that a sparse parameter
// does not have.
TEST_F(TrainerOnePass, AverageWindowOverASparseTableWithOneThread) {
  expectAveragingToLeaveTrainingAlone(kSparse);
}

/// CTest runs these on the test device, and on real GPUs if there are any.
class GpuTrainerOnePass : public TrainerOnePass {
 protected:
  void SetUp() override {
    if (!testsOnGpu()) GTEST_SKIP() << "these need a GPU";
  }

  void expectTheCpusNumbers(const std::string& configFile, bool parallel, int trainerCount,
                            double averageWindow = 0, bool doAverageInCpu = false) {
    const Result cpu = trainerOnePassTest(configFile, false, false, 1, averageWindow);
    const Result gpu =
        trainerOnePassTest(configFile, true, parallel, trainerCount, averageWindow, doAverageInCpu);
    EXPECT_LT(largestDifference(gpu.raw, cpu.raw), 1e-4);
    EXPECT_LT(largestDifference(gpu.saved, cpu.saved), 1e-4);
  }
};

TEST_F(GpuTrainerOnePass, Gpu) { expectTheCpusNumbers(kDense, false, 1); }

TEST_F(GpuTrainerOnePass, TwoGpus) { expectTheCpusNumbers(kDense, false, 2); }

TEST_F(GpuTrainerOnePass, MoreThreadsThanGpus) { expectTheCpusNumbers(kDense, false, 9, 0.5); }

TEST_F(GpuTrainerOnePass, AverageWindowInCpu) { expectTheCpusNumbers(kDense, false, 1, 0.5, true); }

TEST_F(GpuTrainerOnePass, SparseTableOnTwoGpusAveragedInCpu) {
  expectTheCpusNumbers(kSparse, false, 2, 0.5, true);
}

TEST_F(GpuTrainerOnePass, Parallel) { expectTheCpusNumbers(kSparse, true, 1, 0.5); }

TEST_F(GpuTrainerOnePass, ParallelWithACpuLayerBetweenTwoOnTwoGpus) {
  expectTheCpusNumbers(kDense, true, 2);
}

TEST_F(GpuTrainerOnePass, StepsAreReplayedWithoutWaitingAndChangeNothing) {
  const auto train = [&](bool replays) {
    Options options = optionsFor(kDense);
    options.compute.useGpu = true;
    options.compute.replaySteps = replays;
    Session session(options);
    Trainer trainer(session, loggingCallbacks());
    const auto& device = dynamic_cast<GpuDevice&>(session.workers().device());
    const int64_t downloadsBefore = device.downloads();
    trainer.startPass();
    for (Batch batch; trainer.nextBatch(batch);) trainer.trainBatch(batch);
    EXPECT_EQ(device.downloads(), downloadsBefore);
    EXPECT_EQ(device.replays(), replays ? 28 : 0);  // Of 30 batches.
    return valuesOf(session);
  };
  EXPECT_EQ(train(true), train(false));
}

}  // namespace
}  // namespace paddle
