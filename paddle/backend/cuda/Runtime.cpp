#include "paddle/backend/cuda/Runtime.h"

#include <cstdio>

#include "paddle/tensor/Device.h"

namespace paddle::cuda {

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch's check would report it again.
  if (status == cudaErrorMemoryAllocation)
    throw OutOfMemory(fmt::format("the GPU is out of memory, in {}", call));
  fail("CUDA failed: {}, in {}", cudaGetErrorString(status), call);
}

void logFailure(cudaError_t status, const char* call) noexcept {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  std::fprintf(stderr, "CUDA failed: %s, in %s\n", cudaGetErrorString(status), call);
}

std::unique_lock<std::recursive_mutex> lockAllocations() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

Stream newStream() {
  cudaStream_t stream = nullptr;
  PADDLE_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return Stream(stream);
}

Event newEvent() {
  cudaEvent_t event = nullptr;
  PADDLE_CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return Event(event);
}

}  // namespace paddle::cuda
