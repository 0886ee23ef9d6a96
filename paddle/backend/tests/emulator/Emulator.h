#pragma once

// The CUDA emulator runs the project's own CUDA code, compiled as plain C++, on a CPU. It stands in
// for the CUDA runtime, cuBLAS, cuDNN, CUB and NCCL, and aborts when one of their rules is broken.
// doc/internals/testing.md says what it can show, and lists its settings.

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <cstdlib>
#include <functional>
#include <mutex>
#include <optional>
#include <string_view>

namespace paddle::emulator {

using Work = std::function<void()>;

/// Every stand-in holds this lock, and queued work runs under it.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock();

template <class... Arguments>
void require(bool holds, fmt::format_string<Arguments...> violation, Arguments&&... arguments) {
  if (holds) return;
  fmt::print(stderr, "CUDA emulator: {}\n",
             fmt::format(violation, std::forward<Arguments>(arguments)...));
  std::abort();
}

/// $PADDLE_EMULATOR_<name>, or the default.
std::string_view setting(std::string_view name, const char* otherwise = "");
/// Adds a line to the file that the setting TRACE names.
void trace(std::string_view event);

// ---- Memory.cpp

inline constexpr int kPinnedHost = -1;

int currentGpu();
/// The GPU whose allocation holds these bytes, kPinnedHost, or nothing for pageable memory.
std::optional<int> ownerOf(const void* address, size_t bytes);
/// Requires that the current GPU can reach them.
void requireOnGpu(const void* address, size_t bytes, std::string_view what);

// ---- Streams.cpp

/// Work runs as late as the rules allow: when something waits for it.
void enqueue(cudaStream_t stream, Work work);
/// The same for a launch by the current GPU, which is traced, and is skipped under the setting DRY.
void enqueueLaunch(std::string_view name, cudaStream_t stream, Work work);
/// Work that runs all that the stream has been given so far.
Work completionOf(cudaStream_t stream);
void synchronizeGpu(int gpu);
int gpuOf(cudaStream_t stream);
/// For a call that is not allowed while this thread captures a graph.
void requireNoCapture(std::string_view call);

// ---- Threads.cpp

/// How many blocks can run at once: one on Turing, whose shared memory is small, and otherwise two.
inline int residentBlocks() { return setting("MAJOR") == "7" ? 1 : 2; }
/// `thread` is the kernel with its arguments.
cudaError_t launchKernel(std::string_view name, const cudaLaunchConfig_t& config, Work thread);
/// Waits for the whole warp, and returns the `word` of the lane whose index differs by `laneMask`.
uint64_t shuffleXor(uint64_t word, int laneMask);
void synchronizeBlock();
void synchronizeGrid();

}  // namespace paddle::emulator

extern uint3 threadIdx;
extern uint3 blockIdx;
extern dim3 blockDim;
extern dim3 gridDim;
