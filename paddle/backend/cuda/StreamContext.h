#pragma once

#include <array>
#include <cstddef>

#include "paddle/backend/cuda/Runtime.h"

namespace paddle::cuda {

/// A CUDA stream, with pinned staging buffers and scratch memory. Its GPU must be the current one.
class StreamContext {
 public:
  StreamContext();

  cudaStream_t stream() const { return stream_.get(); }

  /// Copies by way of pinned memory, so that it waits only if the GPU is far behind.
  void upload(const void* host, void* device, size_t bytes);

  /// Scratch memory, valid until the next call. Since it can move, it is only for kernels that are
  /// never captured: those with host lists.
  std::byte* scratch(size_t bytes);

 private:
  /// Double buffering: the host fills one while the GPU copies from the other.
  struct Pinned {
    Owned<void*, cudaFreeHost> memory;
    Event emptied;
  };

  Stream stream_;
  std::array<Pinned, 2> pinned_;
  size_t filled_ = 0;  // Of the first.
  Owned<void*, cudaFree> scratch_;
  size_t scratchBytes_ = 0;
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
