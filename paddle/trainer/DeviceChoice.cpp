#include "paddle/trainer/DeviceChoice.h"

#include <glog/logging.h>

#include "paddle/backend/gpu/Gpus.h"

namespace paddle {
namespace {

std::unique_ptr<Workers> onGpus(const Options& options) {
  Gpus gpus = openGpus({.threads = options.trainerCount,
                        .firstGpu = options.gpuId,
                        .threadsMayShare = !options.allowOnlyOneModelOnOneGpu,
                        .usesGraphs = options.replaySteps,
                        .convolutionWorkspace = size_t{options.convolutionWorkspaceMb} << 20});
  LOG(INFO) << "Using " << gpus.description;
  return std::make_unique<Workers>(
      std::move(gpus.devices),
      cpuDevices(options.parallelNn ? options.trainerCount : 0, options.blas),
      std::move(gpus.interconnect));
}

}  // namespace

std::unique_ptr<Workers> chooseWorkers(const Options& options) {
  std::string whyNoGpu;
  if (options.useGpu.value_or(options.job != Job::kMergeModel)) {
    try {
      return onGpus(options);
    } catch (const Error& error) {
      if (options.useGpu) fail("--use_gpu=true: {}", error.what());
      whyNoGpu = fmt::format(", since {}", error.what());
    }
  }
  LOG(INFO) << "Using the CPU (" << instructionSet() << ")" << whyNoGpu;
  LOG_IF(WARNING, options.parallelNn) << "--parallel_nn has no effect without a GPU";
  return std::make_unique<Workers>(cpuDevices(options.trainerCount, options.blas));
}

}  // namespace paddle
