#pragma once

#include <memory>
#include <vector>

#include "paddle/base/ThreadPool.h"
#include "paddle/tensor/Device.h"

namespace paddle {

/// The trainer's threads, each with its device. The machine and the updater take turns on them.
class Workers {
 public:
  using Devices = std::vector<std::unique_ptr<Device>>;

  /// One thread's part in the work on one memory: the host's, or a GPU's.
  struct WorkerSlot {
    int worker;
    Device* device;
    Partition share;  // Among the threads that reach that memory.
  };

  /// Threads on GPUs may each have a CPU device too, in `hosts`. With several GPUs, `interconnect`
  /// joins them in the order of `memories()`.
  explicit Workers(Devices devices, Devices hosts = {},
                   std::unique_ptr<Interconnect> interconnect = nullptr);

  int size() const { return team_.size(); }
  Device& device(int worker = 0) const { return *devices_[worker]; }
  /// The same as `device`, unless there are `hosts`.
  Device& host(int worker = 0) const { return hosts_.empty() ? device(worker) : *hosts_[worker]; }

  /// The first device of each distinct memory, not counting `hosts`.
  const std::vector<Device*>& memories() const { return memories_; }
  Interconnect& interconnect() const { return *interconnect_; }
  const std::vector<WorkerSlot>& workerSlots() const { return workerSlots_; }

  /// Calls `job(Device&, Partition)` on every thread, and waits for them all.
  template <class Job>
  void run(const Job& job) {
    team_.run([&](Partition share) {
      if (!hosts_.empty()) hosts_[share.index]->enter();
      device(share.index).enter();
      job(device(share.index), share);
    });
  }

  /// Calls `job(index)` for each of the seats, on its thread.
  template <class Job>
  void runOnWorkerSlots(const Job& job) {
    run([&](Device&, Partition thread) {
      for (size_t seat = thread.index; seat < workerSlots_.size(); seat += thread.count) job(seat);
    });
  }

  /// Calls `job(Device&, Partition)` on the threads that reach the memory of `place`.
  template <class Job>
  void runAt(const Device& place, const Job& job) {
    runOnWorkerSlots([&](size_t index) {
      const WorkerSlot& seat = workerSlots_[index];
      if (seat.device->ordinal() == place.ordinal()) job(*seat.device, seat.share);
    });
  }

 private:
  Devices devices_;
  Devices hosts_;
  std::unique_ptr<Interconnect> interconnect_;
  std::vector<Device*> memories_;
  std::vector<WorkerSlot> workerSlots_;
  ThreadPool team_;
};

}  // namespace paddle
