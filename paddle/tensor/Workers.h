#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "paddle/base/ParallelFor.h"
#include "paddle/base/SignalsBlocked.h"
#include "paddle/tensor/Device.h"

namespace paddle {

/// The trainer's threads and devices. There is a worker for each replica, with a device and its
/// share of the threads, which its kernels use through `parallelFor`. The machine and the updater
/// both run on it.
class Workers {
 public:
  using Devices = std::vector<std::unique_ptr<Device>>;

  /// A part of the work on one device, such as of an optimizer step. A worker has one for its GPU,
  /// and one for each of its threads for its CPU device.
  struct WorkerSlot {
    int worker;
    Device* device;
    Partition partition;  // Among the slots whose devices have this ordinal.
  };

  /// `hosts` optionally gives each worker on a GPU a CPU device too. With several GPUs,
  /// `interconnect` joins them in the order of `distinctDevices()`.
  explicit Workers(Devices devices, int threads, Devices hosts = {},
                   std::unique_ptr<Interconnect> interconnect = nullptr);

  int size() const { return static_cast<int>(devices_.size()); }
  int threads() const { return threads_; }
  /// The wall time so far in which several threads had work.
  double parallelSeconds() const {
    return size() > 1 && threads_ > 1 ? pool_.parallelSeconds()
                                      : intraOpPools_[0].parallelSeconds();
  }
  Device& device(int worker = 0) const { return *devices_[worker]; }
  /// The same as `device`, unless there are `hosts`.
  Device& host(int worker = 0) const { return hosts_.empty() ? device(worker) : *hosts_[worker]; }

  /// One device for each ordinal, not counting `hosts`.
  const std::vector<Device*>& distinctDevices() const { return distinctDevices_; }
  /// The index in that list of the device with this one's ordinal.
  int indexOf(const Device& device) const {
    return static_cast<int>(
        std::ranges::find(distinctDevices_, device.ordinal(), &Device::ordinal) -
        distinctDevices_.begin());
  }
  Interconnect& interconnect() const { return *interconnect_; }
  const std::vector<WorkerSlot>& workerSlots() const { return workerSlots_; }

  /// Calls `job(Device&, Partition)` for every worker, and waits for them all. No signal handler
  /// runs on a thread's stack meanwhile.
  template <class Job>
  void run(const Job& job) {
    std::optional<SignalsBlocked> blocked;
    if (!usesSignalStack()) blocked.emplace();
    pool_.run(size(), [&](int worker) {
      if (!hosts_.empty()) hosts_[worker]->enter();
      device(worker).enter();
      const ThreadPool::Scope scope(&intraOpPools_[worker]);
      try {
        job(device(worker), Partition{worker, size()});
      } catch (...) {
        device(worker).endCapture();  // Deferred kernels must not outlive their operands.
        throw;
      }
    });
  }

  /// Calls `job(index)` for each of the worker slots.
  template <class Job>
  void runOnWorkerSlots(const Job& job) {
    run([&](Device& device, Partition worker) {
      Range own = slotsOfWorker_[worker.index];
      if (!device.isHost()) job(own.begin++);  // On the thread that has entered the GPU.
      parallelTasks(static_cast<int>(own.size()), [&](int index) { job(own.begin + index); });
    });
  }

  /// Calls `job(Device&, Partition)` for the slots whose device has the ordinal of `target`.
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
  std::vector<Range> slotsOfWorker_;
  int threads_;
  ThreadPool pool_;                      // Runs the workers.
  std::deque<ThreadPool> intraOpPools_;  // For each worker.
};

}  // namespace paddle
