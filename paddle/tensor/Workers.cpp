#include "paddle/tensor/Workers.h"

#include <map>

namespace paddle {

Workers::Workers(Devices devices, int threads, Devices hosts,
                 std::unique_ptr<Interconnect> interconnect)
    : devices_(std::move(devices)),
      hosts_(std::move(hosts)),
      interconnect_(std::move(interconnect)),
      threads_(threads),
      pool_(device().isHost() ? std::min(threads, size()) : size()) {
  std::map<int, int> slotsAt;
  for (int worker = 0; worker < size(); ++worker) {
    const int64_t share = Partition{worker, size()}.of(threads).size();
    const int ownThreads = intraOpPools_.emplace_back(std::max(1, static_cast<int>(share))).size();
    const auto addSlot = [&](Device& own) {
      workerSlots_.push_back({worker, &own, {.index = slotsAt[own.ordinal()]++}});
    };
    if (!slotsAt.contains(device(worker).ordinal())) distinctDevices_.push_back(&device(worker));
    const int64_t first = std::ssize(workerSlots_);
    if (!device(worker).isHost()) addSlot(device(worker));
    for (int i = 0; i < ownThreads && host(worker).isHost(); ++i) addSlot(host(worker));
    slotsOfWorker_.push_back({first, std::ssize(workerSlots_)});
  }
  for (WorkerSlot& slot : workerSlots_) slot.partition.count = slotsAt[slot.device->ordinal()];
}

}  // namespace paddle
