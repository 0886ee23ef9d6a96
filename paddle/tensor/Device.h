#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "paddle/base/Error.h"
#include "paddle/tensor/Views.h"

namespace paddle {

struct Kernel;

class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// Where an allocation lies. A GPU's kernels can reach the host's memory too, but slowly.
enum class Memory { kDevice, kHost };

/// One thread's access to a processor and its memory. Work is done in the order it is asked for,
/// and is certain to be finished only when `download` returns.
class Device {
 public:
  static constexpr int kHost = -1;

  virtual ~Device() = default;

  /// The GPU's number, or kHost. Devices with the same one share their memory and order of work.
  virtual int ordinal() const = 0;
  bool isHost() const { return ordinal() == kHost; }

  /// Readies the calling thread for a job.
  virtual void enter() = 0;

  /// Zeroed memory, aligned for any kernel. Throws OutOfMemory.
  virtual void* allocate(size_t bytes, Memory where) = 0;
  virtual void release(void* memory, size_t bytes, Memory where) = 0;

  /// The host's memory may be reused as soon as this returns.
  virtual void upload(const void* host, void* device, size_t bytes) = 0;
  virtual void download(const void* device, void* host, size_t bytes) = 0;
  virtual void copy(const void* from, void* to, size_t bytes) = 0;
  /// Where kernels can read host memory, for as long as it is unchanged and the job lasts.
  virtual const void* stage(const void* host, size_t bytes) = 0;

  /// Defined for the kernels that Kernel.h lists. Only back ends include that list, so a new kernel
  /// rebuilds little.
  template <class K>
  void run(const K& kernel);
  virtual void launch(const Kernel& kernel) = 0;

  /// Between these two a GPU holds kernels back, so that a series it has seen before can be
  /// launched as one. Such kernels must not point to the host's own memory.
  virtual void beginCapture() {}
  virtual void endCapture() {}

  /// to += from, after the work so far but beside what follows. Until `waitForAsync`, nothing may
  /// change `from` or use `to`.
  virtual void addAsync(const float* from, float* to, int64_t count) = 0;
  virtual void waitForAsync() {}
};

/// Carries data between GPUs, in each one's order of work. Lists have an item for each GPU.
class Interconnect {
 public:
  virtual ~Interconnect() = default;

  /// Replaces each array by the sum of them all.
  virtual void sum(std::span<float* const> arrays, int64_t count) = 0;
  /// Copies `arrays[source]` over the others.
  virtual void broadcast(int source, std::span<void* const> arrays, size_t bytes) = 0;
};

/// Waits for the device, and reads from its memory.
template <class T>
std::vector<T> toHost(Device& device, const T* items, int64_t count) {
  std::vector<T> copy(count);
  if (count > 0) device.download(items, copy.data(), count * sizeof(T));
  return copy;
}

template <class T>
T toHost(Device& device, const T* item) {
  T copy{};
  device.download(item, &copy, sizeof(T));
  return copy;
}

template <class T>
const T* staged(Device& device, const std::vector<T>& items) {
  return static_cast<const T*>(device.stage(items.data(), items.size() * sizeof(T)));
}

}  // namespace paddle
