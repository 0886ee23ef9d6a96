#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "paddle/backend/cuda/Runtime.h"

namespace paddle::cuda {

inline constexpr size_t kPartialSumBytes = size_t{4} << 20;

/// Working memory for the kernels of one stream. When it grows it moves, and loses its contents.
class Workspace {
 public:
  explicit Workspace(cudaStream_t stream) : stream_(stream) {}

  std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }
  size_t size() const { return size_; }
  /// How often it has moved.
  int64_t version() const { return version_; }

  /// Makes room for `bytes`, and if it must grow, for `spare` more. Throws OutOfMemory.
  std::byte* reserve(size_t bytes, size_t spare = 0);
  void release();

 private:
  cudaStream_t stream_;
  Owned<void*, cudaFree> memory_;
  size_t size_ = 0;
  int64_t version_ = 0;
};

/// A CUDA stream, with pinned staging buffers and scratch memory. Its GPU must be the current one.
class StreamContext {
 public:
  explicit StreamContext(int ordinal);

  cudaStream_t stream() const { return stream_.get(); }
  const cudaDeviceProp& properties() const { return properties_; }
  /// A few times what the GPU runs at once. In a larger job each thread loops.
  int64_t maxBlocks() const {
    return int64_t{properties_.multiProcessorCount} * properties_.maxThreadsPerMultiProcessor / 32;
  }

  /// Copies by way of pinned memory, so that it waits only if the GPU is far behind.
  void upload(const void* host, void* device, size_t bytes);

  /// Scratch memory, valid until the next call.
  std::byte* scratch(size_t bytes) { return scratch_.reserve(bytes, bytes / 2); }
  int64_t scratchVersion() const { return scratch_.version(); }
  /// `kPartialSumBytes` that never move.
  void* partialSums() const { return partialSums_.data(); }

 private:
  /// Double buffering: the host fills one while the GPU copies from the other.
  struct Pinned {
    Owned<void*, cudaFreeHost> memory;
    Event emptied;
  };

  cudaDeviceProp properties_{};
  Stream stream_ = newStream();
  std::array<Pinned, 2> pinned_;
  size_t filled_ = 0;  // Of the first.
  Workspace scratch_{stream()};
  Workspace partialSums_{stream()};
};

/// Lays arrays out one after another in a context's scratch memory.
class ScratchLayout {
 public:
  /// Returns the array's offset.
  template <class T>
  size_t add(size_t count) {
    constexpr size_t kAlignment = 256;
    const size_t offset = bytes_;
    bytes_ += (count * sizeof(T) / kAlignment + 1) * kAlignment;
    return offset;
  }

  void allocate(StreamContext& context) { base_ = context.scratch(bytes_); }

  template <class T>
  T* at(size_t offset) const {
    return reinterpret_cast<T*>(base_ + offset);
  }

 private:
  size_t bytes_ = 0;
  std::byte* base_ = nullptr;
};

}  // namespace paddle::cuda
