#include "paddle/trainer/DeviceChoice.h"

#include <glog/logging.h>

#include <mutex>

#include "paddle/backend/gpu/Gpus.h"
#include "paddle/base/Cores.h"

namespace paddle {
namespace {

/// Logs only a change, since a program may make a machine for each prediction.
void logChoice(const std::string& choice) {
  static std::mutex mutex;
  static std::string last;
  const std::scoped_lock lock(mutex);
  if (std::exchange(last, choice) != choice) LOG(INFO) << "Using " << choice;
}

std::unique_ptr<Workers> onGpus(const Options& options) {
  Gpus gpus =
      openGpus({.threads = options.compute.trainerCount,
                .firstGpu = options.compute.gpuId,
                .localRank = options.compute.localRank,
                .threadsMayShare = !options.compute.allowOnlyOneModelOnOneGpu,
                .usesGraphs = options.compute.replaySteps,
                .convolutionWorkspace = size_t{options.compute.convolutionWorkspaceMb} << 20,
                .precision = options.compute.precision});
  logChoice(gpus.description);
  return std::make_unique<Workers>(
      std::move(gpus.devices), threadsToUse(options.compute.threads),
      cpuDevices(options.compute.parallelNn ? options.compute.trainerCount : 0,
                 options.compute.blas),
      std::move(gpus.interconnect));
}

}  // namespace

std::unique_ptr<Workers> chooseWorkers(const Options& options) {
  if (options.job == Job::kCheckGrad && options.compute.precision != Precision::kFloat32)
    fail("--job=checkgrad needs --precision=float32, since rounding would hide its small steps");
  std::string whyNoGpu;
  if (options.compute.useGpu.value_or(options.job != Job::kMergeModel)) {
    try {
      return onGpus(options);
    } catch (const Error& error) {
      if (options.compute.useGpu) fail("--use_gpu=true: {}", error.what());
      if (dynamic_cast<const NoGpu*>(&error)) {
        whyNoGpu = fmt::format(", since {}", error.what());
      } else {
        const std::string rule(100, '*');
        LOG(WARNING)
            << '\n'
            << rule << "\nThis machine has a GPU, but this run will NOT use it: " << error.what()
            << "\n--use_gpu=false hides this warning, and --use_gpu=true makes it an error.\n"
            << rule;
      }
    }
  }
  const int threads = threadsToUse(options.compute.threads);
  logChoice(fmt::format("the CPU ({}) with {} thread{}{}", instructionSet(), threads,
                        threads == 1 ? "" : "s", whyNoGpu));
  LOG_IF(WARNING, options.compute.parallelNn) << "--parallel_nn has no effect without a GPU";
  return std::make_unique<Workers>(
      cpuDevices(options.compute.trainerCount, options.compute.blas, options.compute.precision),
      threads);
}

}  // namespace paddle
