#pragma once

#include <cstddef>
#include <vector>

#include "paddle/math/Views.h"
#include "paddle/utils/Error.h"

namespace paddle {

struct Kernel;

class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// One thread's access to a processor and its memory. Work is done in the order it is asked for,
/// and is certain to be finished only when `download` returns.
class Device {
 public:
  virtual ~Device() = default;

  /// Readies the calling thread for `run`.
  virtual void enter() = 0;

  /// Zeroed memory, aligned for any kernel. Throws OutOfMemory.
  virtual void* allocate(size_t bytes) = 0;
  virtual void release(void* memory, size_t bytes) = 0;

  /// Whether kernels can read the host's memory as it is.
  virtual bool readsHostMemory() const = 0;
  virtual void upload(const void* host, void* device, size_t bytes) = 0;
  virtual void download(const void* device, void* host, size_t bytes) = 0;
  virtual void copy(const void* from, void* to, size_t bytes) = 0;

  /// Defined for the kernels that Kernel.h lists. Only back ends include that list, so a new kernel
  /// rebuilds little.
  template <class K>
  void run(const K& kernel);
  virtual void launch(const Kernel& kernel) = 0;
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

}  // namespace paddle
