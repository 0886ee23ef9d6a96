#pragma once

#include <memory>
#include <vector>

#include "paddle/base/ThreadPool.h"
#include "paddle/tensor/Device.h"

namespace paddle {

/// The trainer's thread pool, with a device for each thread. The machine and the updater both run
/// on it.
class Workers {
 public:
  using Devices = std::vector<std::unique_ptr<Device>>;

  /// One thread on one of its devices. It has two slots if it has both a GPU and a CPU device.
  struct WorkerSlot {
    int worker;
    Device* device;
    Partition partition;  // Among the slots whose devices have this ordinal.
  };

  /// `hosts` optionally gives each thread on a GPU a CPU device too. With several GPUs,
  /// `interconnect` joins them in the order of `distinctDevices()`.
  explicit Workers(Devices devices, Devices hosts = {},
                   std::unique_ptr<Interconnect> interconnect = nullptr);

  int size() const { return pool_.size(); }
  Device& device(int worker = 0) const { return *devices_[worker]; }
  /// The same as `device`, unless there are `hosts`.
  Device& host(int worker = 0) const { return hosts_.empty() ? device(worker) : *hosts_[worker]; }

  /// One device for each ordinal, not counting `hosts`.
  const std::vector<Device*>& distinctDevices() const { return distinctDevices_; }
  Interconnect& interconnect() const { return *interconnect_; }
  const std::vector<WorkerSlot>& workerSlots() const { return workerSlots_; }

  /// Calls `job(Device&, Partition)` on every thread, and waits for them all.
  template <class Job>
  void run(const Job& job) {
    pool_.run([&](Partition partition) {
      if (!hosts_.empty()) hosts_[partition.index]->enter();
      device(partition.index).enter();
      job(device(partition.index), partition);
    });
  }

  /// Calls `job(index)` for each of the worker slots, on its thread.
  template <class Job>
  void runOnWorkerSlots(const Job& job) {
    run([&](Device&, Partition thread) {
      for (size_t slot = thread.index; slot < workerSlots_.size(); slot += thread.count) job(slot);
    });
  }

  /// Calls `job(Device&, Partition)` on the threads that have a device with the ordinal of
  /// `target`.
  template <class Job>
  void runOn(const Device& target, const Job& job) {
    runOnWorkerSlots([&](size_t index) {
      const WorkerSlot& slot = workerSlots_[index];
      if (slot.device->ordinal() == target.ordinal()) job(*slot.device, slot.partition);
    });
  }

 private:
  Devices devices_;
  Devices hosts_;
  std::unique_ptr<Interconnect> interconnect_;
  std::vector<Device*> distinctDevices_;
  std::vector<WorkerSlot> workerSlots_;
  ThreadPool pool_;
};

}  // namespace paddle
