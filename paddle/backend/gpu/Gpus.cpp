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
    // The driver is quick to look for, and the back end's libraries are slow to load.
    if (!canLoad("libcuda.so.1")) throw NoGpu("this machine has no NVIDIA driver");
    if (!PADDLE_WITH_CUDA) fail("this build was made without a CUDA toolkit");
    library = "libpaddle_cuda.so";
  }
  return *loadFunction<decltype(paddleGpuBackend)>(library, "paddleGpuBackend")();
}

}  // namespace

Gpus openGpus(const GpuRequest& request) {
  GpuBackend& backend = loadBackend();
  const int count = backend.gpuCount();
  if (count == 0) throw NoGpu("CUDA finds no GPU");
  const int first = request.localRank ? *request.localRank % std::max(count / request.threads, 1) *
                                            request.threads
                                      : request.firstGpu;
  if (first >= count) fail("--gpu_id is {}, but this machine's GPUs are 0 to {}", first, count - 1);
  if (first + request.threads > count && !request.threadsMayShare) {
    fail(
        "--trainer_count={} needs as many GPUs from --gpu_id={} on, and this machine has {}; "
        "--allow_only_one_model_on_one_gpu=false lets threads share one",
        request.threads, first, count);
  }

  Gpus result;
  std::vector<std::shared_ptr<Gpu>> gpus;
  std::vector<std::string> names;
  for (int thread = 0; thread < request.threads; ++thread) {
    const int ordinal = (first + thread) % count;
    if (thread < count) {
      gpus.push_back(backend.open(ordinal, request.convolutionWorkspace));
      names.push_back(fmt::format("GPU {} ({})", ordinal, gpus.back()->name()));
      if (request.precision != Precision::kFloat32 && !gpus.back()->hasReducedPrecision())
        fail("{} has no tensor cores for this --precision, which needs Ampere or later",
             names.back());
    }
    result.devices.push_back(
        std::make_unique<GpuDevice>(gpus[thread % count], ordinal, request.usesGraphs));
    result.devices.back()->setPrecision(request.precision);
  }
  if (gpus.size() > 1) result.interconnect = backend.connect(gpus);
  result.description = fmt::format("{}", fmt::join(names, ", "));
  return result;
}

}  // namespace paddle
