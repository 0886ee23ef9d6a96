#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <mutex>

namespace paddle::cuda {

/// Throws an Error that names the call, or OutOfMemory.
void check(cudaError_t status, const char* call);

/// For where nothing may be thrown.
void logFailure(cudaError_t status, const char* call) noexcept;

template <auto destroy>
struct Destroyer {
  template <class T>
  void operator()(T* handle) const {
    logFailure(destroy(handle), "releasing a handle");
  }
};

/// Owns one of the runtime's handles, or memory that it allocated.
template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<destroy>>;

/// Owns a handle of one of NVIDIA's libraries.
template <class Handle, class Status>
using Held = std::unique_ptr<std::remove_pointer_t<Handle>, Status (*)(Handle)>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;

/// Allocating and freeing can wait for a GPU. If that is running an NCCL group which another thread
/// has launched only in part, the two deadlock. So all three hold this lock.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lockAllocations();

/// These belong to the current GPU.
Stream newStream();
Event newEvent();

}  // namespace paddle::cuda

#define PADDLE_CUDA(call) ::paddle::cuda::check(call, #call)
