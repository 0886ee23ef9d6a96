#include "paddle/tensor/Workers.h"

#include <map>

namespace paddle {

Workers::Workers(Devices devices, Devices hosts, std::unique_ptr<Interconnect> interconnect)
    : devices_(std::move(devices)),
      hosts_(std::move(hosts)),
      interconnect_(std::move(interconnect)),
      pool_(static_cast<int>(devices_.size())) {
  std::map<int, int> threadsAt;
  for (const Devices* list : {&devices_, &hosts_}) {
    for (int worker = 0; worker < std::ssize(*list); ++worker) {
      Device* own = (*list)[worker].get();
      const int index = threadsAt[own->ordinal()]++;
      if (index == 0 && list == &devices_) distinctDevices_.push_back(own);
      workerSlots_.push_back({worker, own, {.index = index}});
    }
  }
  for (WorkerSlot& slot : workerSlots_) slot.partition.count = threadsAt[slot.device->ordinal()];
}

}  // namespace paddle
