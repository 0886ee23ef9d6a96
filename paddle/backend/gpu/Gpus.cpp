#include "paddle/backend/gpu/Gpus.h"

#include <fmt/ranges.h>

#include <cstdlib>

#include "paddle/backend/gpu/GpuDevice.h"
#include "paddle/base/Library.h"

namespace paddle {
namespace {

GpuBackend& loadBackend() {
  const char* library = std::getenv("PADDLE_GPU_BACKEND");
  if (!library) {
    if (!PADDLE_WITH_CUDA) fail("this build was made without a CUDA toolkit");
    // The driver is quick to look for, and the back end's libraries are slow to load.
    if (!canLoad("libcuda.so.1")) fail("this machine has no NVIDIA driver");
    library = "libpaddle_cuda.so";
  }
  return *loadFunction<decltype(paddleGpuBackend)>(library, "paddleGpuBackend")();
}

}  // namespace

Gpus openGpus(const GpuRequest& request) {
  GpuBackend& backend = loadBackend();
  const int count = backend.gpuCount();
  if (request.firstGpu >= count)
    fail("--gpu_id is {}, but this machine's GPUs are 0 to {}", request.firstGpu, count - 1);
  if (request.firstGpu + request.threads > count && !request.threadsMayShare) {
    fail(
        "--trainer_count={} needs as many GPUs from --gpu_id={} on, and this machine has {}; "
        "--allow_only_one_model_on_one_gpu=false lets threads share one",
        request.threads, request.firstGpu, count);
  }

  Gpus result;
  std::vector<std::shared_ptr<Gpu>> gpus;
  std::vector<std::string> names;
  for (int thread = 0; thread < request.threads; ++thread) {
    const int ordinal = (request.firstGpu + thread) % count;
    if (thread < count) {
      gpus.push_back(backend.open(ordinal, request.convolutionWorkspace));
      names.push_back(fmt::format("GPU {} ({})", ordinal, gpus.back()->name()));
    }
    result.devices.push_back(
        std::make_unique<GpuDevice>(gpus[thread % count], ordinal, request.usesGraphs));
  }
  if (gpus.size() > 1) result.interconnect = backend.connect(gpus);
  result.description = fmt::format("{}", fmt::join(names, ", "));
  return result;
}

}  // namespace paddle
