#include "paddle/backend/cuda/StreamContext.h"

#include <algorithm>
#include <cstring>

namespace paddle::cuda {
namespace {

constexpr size_t kPinnedBytes = size_t{16} << 20;

}  // namespace

std::byte* Workspace::reserve(size_t bytes, size_t spare) {
  if (bytes <= size_) return data();
  release();
  const auto lock = lockAllocations();
  void* memory = nullptr;
  PADDLE_CUDA(cudaMalloc(&memory, bytes + spare));
  memory_.reset(memory);
  size_ = bytes + spare;
  return data();
}

void Workspace::release() {
  if (!memory_) return;
  PADDLE_CUDA(cudaStreamSynchronize(stream_));
  const auto lock = lockAllocations();
  memory_.reset();
  size_ = 0;
  ++version_;
}

StreamContext::StreamContext(int ordinal) {
  PADDLE_CUDA(cudaGetDeviceProperties(&properties_, ordinal));
  partialSums_.reserve(kPartialSumBytes);
  for (Pinned& half : pinned_) {
    void* memory = nullptr;
    PADDLE_CUDA(cudaMallocHost(&memory, kPinnedBytes));
    half.memory.reset(memory);
    half.emptied = newEvent();
  }
}

void StreamContext::upload(const void* host, void* device, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    if (filled_ == kPinnedBytes) {
      PADDLE_CUDA(cudaEventRecord(pinned_[0].emptied.get(), stream()));
      std::swap(pinned_[0], pinned_[1]);
      PADDLE_CUDA(cudaEventSynchronize(pinned_[0].emptied.get()));
      filled_ = 0;
    }
    const size_t chunk = std::min(bytes - done, kPinnedBytes - filled_);
    char* staging = static_cast<char*>(pinned_[0].memory.get()) + filled_;
    std::memcpy(staging, static_cast<const char*>(host) + done, chunk);
    PADDLE_CUDA(cudaMemcpyAsync(static_cast<char*>(device) + done, staging, chunk,
                                cudaMemcpyDefault, stream()));
    done += chunk;
    filled_ += (chunk + 255) / 256 * 256;
  }
}

}  // namespace paddle::cuda
