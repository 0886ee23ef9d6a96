#pragma once

#include <optional>
#include <string>
#include <vector>

#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/distributed/Communicator.h"

namespace paddle {

enum class Job {
  kTrain,
  kTest,
  kPredict,
  kTime,
  kCheck,
  kCheckGrad,
  kMergeModel,
  kExportGraph,
  kExportParameters
};

/// What to do about a parameter that has no file.
enum class IfMissing { kFail, kRandomize, kZero };

/// The command line, with its defaults. Each field has the meaning of the flag it is named after;
/// see Flags.cpp. Nothing else reads flags.
struct Options {
  static constexpr uint32_t kUsualSeed = 1;

  struct Prediction {
    std::string input;
    std::string output;
    bool isJson = false;
    std::string key;
    std::optional<int> topK;
    std::string classNames;
  };

  struct Stopping {
    std::string monitor = "cost";
    int patience = 0;
    double minDelta = 0;
    bool keepBest = false;
  };

  Job job = Job::kTrain;
  std::string config;
  std::string configArgs;
  bool withCost = true;
  int numPasses = 100;
  int startPass = 0;
  bool resume = false;
  std::string initModelPath;
  IfMissing ifMissing = IfMissing::kFail;
  std::optional<uint32_t> seed;  // Unset: that of the run being resumed, or else the usual one.

  std::optional<bool> useGpu;
  int gpuId = 0;
  bool allowOnlyOneModelOnOneGpu = true;
  uint32_t convolutionWorkspaceMb = 4096;
  bool replaySteps = true;
  bool parallelNn = false;
  bool useMkldnn = false;
  int trainerCount = 1;
  int trainerId = 0;
  Blas blas = Blas::kOneDnn;
  bool optimize = true;

  int testPeriod = 0;
  int averageTestPeriod = 0;
  std::string saveDir;
  int savingPeriod = 1;
  int savingPeriodByBatches = 0;
  bool saveOnlyOne = false;
  int keepLast = 0;
  Stopping stopping;
  int checkBatches = 0;
  int testPass = -1;
  int testWait = 0;
  std::string modelList;
  std::string predictOutputDir;
  double checkgradEps = 1e-5;
  bool prevBatchState = false;
  std::string scoringLibrary;
  bool feedData = false;
  Prediction prediction;
  std::string modelFile;
  std::vector<std::string> layers;
  std::vector<std::string> inputTypes;

  int logPeriod = 100;
  int dotPeriod = 1;
  int showParameterStatsPeriod = 0;
  bool showLayerStat = false;
  bool logClipping = false;
  bool logErrorClipping = false;
  bool tensorboard = false;
  // These two are for fitToTerminal to change.
  bool progressBar = false;
  bool logsBatches = true;

  Communicator communicator;  // From the launcher, and not from a flag.

  /// Whether the job trains, or tries training out, as opposed to using a trained model.
  bool trains() const {
    return job == Job::kTrain || job == Job::kTime || job == Job::kCheck || job == Job::kCheckGrad;
  }
};

/// Whether something that happens every `period` times, or never if that is 0, is due at `count`.
inline bool isDue(int64_t count, int period) { return period > 0 && count % period == 0; }

}  // namespace paddle
