#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/distributed/Communicator.h"
#include "paddle/generation/SearchOptions.h"

namespace paddle {

enum class Job {
  kTrain,
  kTest,
  kPredict,
  kGenerate,
  kTime,
  kCheck,
  kCheckGrad,
  kColumnStatistics,
  kMergeModel,
  kExportGraph,
  kExportParameters,
  kSchema
};

/// What to do about a parameter that has no file in the checkpoint being loaded.
enum class IfMissing { kFail, kRandomize, kZero };

/// The settings of a job, with their defaults. cli/Flags.cpp describes each one, and fills them in
/// from the command line.
struct Options {
  static constexpr uint32_t kDefaultSeed = 1;

  /// Devices, threads and math libraries.
  struct Compute {
    std::optional<bool> useGpu;  // Unset: use GPUs if there are any.
    int gpuId = 0;
    std::optional<int> localRank;  // Under MPI, unless --gpu_id is given.
    int trainerCount = 1;
    int threads = 0;  // 0: one for each usable core.
    bool allowOnlyOneModelOnOneGpu = true;
    uint32_t convolutionWorkspaceMb = 4096;
    bool replaySteps = true;  // CUDA graphs.
    bool parallelNn = false;
    bool useMkldnn = false;
    Blas blas = Blas::kBuiltIn;
    Precision precision = Precision::kFloat32;
    bool optimize = true;
  };

  struct Testing {
    // While training. Both are in batches, and 0 means never.
    int period = 0;
    int averagePeriod = 0;
    // For --job=test.
    int firstPass = -1;
    int wait = 0;
    std::string modelList;
    std::string predictOutputDir;
    enum class Report { kNone, kTable, kCsv, kJson };
    Report report = Report::kNone;  // It goes to the output of `Prediction`.
  };

  struct Saving {
    std::string dir;
    int period = 1;  // In passes.
    int periodByBatches = 0;
    bool onlyOne = false;
    int keepLast = 0;
  };

  struct Stopping {
    std::string monitor = "cost";
    int patience = 0;
    double minDelta = 0;
    bool keepBest = false;

    bool tracksBestPass() const { return keepBest || patience > 0; }
  };

  /// Periods are in batches.
  struct Logging {
    int period = 100;
    int dotPeriod = 1;
    int parameterStatsPeriod = 0;
    bool layerStats = false;
    bool clipping = false;
    bool errorClipping = false;
    bool tensorboard = false;
    // On a terminal, the bar replaces the Batch= lines.
    bool progressBar = false;
    bool batchLines = true;
  };

  /// For the jobs check, checkgrad and time.
  struct Diagnostics {
    int checkBatches = 0;
    double checkgradEps = 1e-5;
    bool feedData = false;
  };

  struct Prediction {
    std::string input;
    std::string output;
    bool isJson = false;
    std::string key;
    std::optional<int> topK;
    std::string classNames;
  };

  /// Generating also takes the input, the output, the format and the key of `Prediction`.
  struct Generation {
    std::optional<std::string> prompt;
    std::string promptFile;
    std::string vocabulary;
    bool isDelimited = true;
    // Unset: those of the vocabulary or the tokenizer. Empty: none.
    std::optional<std::string> beginToken;
    std::optional<std::string> endToken;
    SearchOptions search;
  };

  /// For export and merge_model.
  struct Exporting {
    std::string modelFile;
    std::vector<std::string> inputTypes;
    bool rawInputs = false;
  };

  Job job = Job::kTrain;

  // The model.
  std::string config;
  std::string configArgs;
  bool withCost = true;
  bool prevBatchState = false;
  std::string scoringLibrary;
  std::vector<std::string> layers;  // To output in place of the config's outputs.

  // Where the run starts and ends.
  int numPasses = 100;  // Below 0: until it is stopped.
  int startPass = 0;
  bool resume = false;
  std::string initModelPath;
  std::string continueFrom;
  IfMissing ifMissing = IfMissing::kFail;
  std::optional<uint32_t> seed;  // Unset: that of the run being resumed, or else kDefaultSeed.

  // The flags that were given. They win over the config's run_settings.
  std::set<std::string> givenFlags;

  int trainerId = 0;
  Communicator communicator;  // From the MPI launcher.

  Compute compute;
  Testing testing;
  Saving saving;
  Stopping stopping;
  Logging logging;
  Diagnostics diagnostics;
  Prediction prediction;
  Generation generation;
  Exporting exporting;

  /// Whether the job trains, or tries training out, as opposed to using a trained model.
  bool trains() const {
    return job == Job::kTrain || job == Job::kTime || job == Job::kCheck || job == Job::kCheckGrad;
  }
};

/// Whether `count` is a multiple of `period`. A period of 0 is never due.
inline bool isDue(int64_t count, int period) { return period > 0 && count % period == 0; }

}  // namespace paddle
