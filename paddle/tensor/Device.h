#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "paddle/base/Error.h"
#include "paddle/tensor/Precision.h"
#include "paddle/tensor/Views.h"

namespace paddle {

struct Kernel;

class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// The memory that an allocation is in. A GPU's kernels can read pinned host memory too, but
/// slowly.
enum class Memory { kDevice, kHost };

/// A CPU or a GPU, as one thread uses it. Like a CUDA stream it runs work in order and
/// asynchronously: only `download` waits for the work to finish.
class Device {
 public:
  static constexpr int kHost = -1;

  virtual ~Device() = default;

  /// The GPU's number, or kHost. Devices with the same ordinal share their memory and their stream.
  virtual int ordinal() const = 0;
  bool isHost() const { return ordinal() == kHost; }

  /// `run` gives it to each kernel that has one.
  Precision precision() const { return precision_; }
  void setPrecision(Precision precision) { precision_ = precision; }

  /// Sets up the calling thread. Call it at the start of each job.
  virtual void enter() = 0;

  /// Zeroed memory, aligned for any kernel. Throws OutOfMemory.
  virtual void* allocate(size_t bytes, Memory where) = 0;
  virtual void release(void* memory, size_t bytes, Memory where) = 0;

  /// The host's memory may be reused as soon as this returns.
  virtual void upload(const void* host, void* device, size_t bytes) = 0;
  virtual void download(const void* device, void* host, size_t bytes) = 0;
  virtual void copy(const void* from, void* to, size_t bytes) = 0;
  /// An address at which kernels can read `host`: itself on the CPU, a temporary copy on a GPU. It
  /// is valid while `host` is unchanged, until the job ends.
  virtual const void* stage(const void* host, size_t bytes) = 0;

  /// Runs one of the kernels that Kernel.h lists. Only back ends include that list, so adding a
  /// kernel rebuilds little.
  template <class K>
  void run(const K& kernel);
  virtual void launch(const Kernel& kernel) = 0;

  /// Between these two a GPU defers kernels. A sequence that repeats is then launched as one CUDA
  /// graph, and in any other the small kernels share a launch.
  virtual void beginCapture() {}
  virtual void endCapture() {}

  /// to += from, on a side stream: after the work so far, and overlapping what follows. Until
  /// `waitForAsync`, nothing may change `from` or use `to`.
  virtual void addAsync(const float* from, float* to, int64_t count) = 0;
  /// Makes later work on the side stream wait for the work so far.
  virtual void startAsync() {}
  virtual void waitForAsync() {}

 private:
  Precision precision_ = Precision::kFloat32;
};

/// The floating-point operations of all GEMMs and convolutions that this thread has run.
double flopsOfThisThread();

/// Collective operations among the GPUs of one process, queued on each one's stream. The lists have
/// an item for each GPU.
class Interconnect {
 public:
  virtual ~Interconnect() = default;

  /// A copy of `arrays[source]` over the others.
  struct Broadcast {
    int source = 0;
    std::vector<void*> arrays;
    size_t bytes = 0;
  };

  /// Replaces each array by the sum of them all.
  virtual void allReduce(std::span<float* const> arrays, int64_t count) = 0;
  /// The same on the side streams, between each device's `startAsync` and `waitForAsync`. Other
  /// threads may be using the main streams meanwhile.
  virtual void allReduceAsync(std::span<float* const> arrays, int64_t count) = 0;
  virtual void broadcast(std::span<const Broadcast> broadcasts) = 0;
};

/// Waits for the device, and copies from its memory.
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
