#pragma once

#include <cstdlib>

#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/backend/gpu/Gpus.h"

namespace paddle {

/// CTest runs some programs a second time with $PADDLE_TEST_ON_GPU set.
inline bool testsOnGpu() { return std::getenv("PADDLE_TEST_ON_GPU") != nullptr; }

/// Whether the name of the back end's library has this in it.
inline bool testsOn(std::string_view backend) {
  const char* library = std::getenv("PADDLE_GPU_BACKEND");
  return library && std::string_view(library).find(backend) != std::string_view::npos;
}

inline std::unique_ptr<Device> deviceUnderTest() {
  return std::move((testsOnGpu() ? openGpus({}).devices : cpuDevices(1))[0]);
}

/// On GPUs, the threads spread over as many as there are.
inline std::unique_ptr<Workers> workersUnderTest(int threads) {
  if (!testsOnGpu()) return std::make_unique<Workers>(cpuDevices(threads), threads);
  Gpus gpus = openGpus({.threads = threads, .threadsMayShare = true});
  return std::make_unique<Workers>(std::move(gpus.devices), threads, Workers::Devices(),
                                   std::move(gpus.interconnect));
}

}  // namespace paddle
