#include "paddle/tensor/Workers.h"

#include <map>

namespace paddle {

Workers::Workers(Devices devices, Devices hosts, std::unique_ptr<Interconnect> interconnect)
    : devices_(std::move(devices)),
      hosts_(std::move(hosts)),
      interconnect_(std::move(interconnect)),
      team_(static_cast<int>(devices_.size())) {
  std::map<int, int> threadsAt;
  for (const Devices* row : {&devices_, &hosts_}) {
    for (int worker = 0; worker < std::ssize(*row); ++worker) {
      Device* own = (*row)[worker].get();
      const int place = threadsAt[own->ordinal()]++;
      if (place == 0 && row == &devices_) memories_.push_back(own);
      workerSlots_.push_back({worker, own, {.index = place}});
    }
  }
  for (WorkerSlot& seat : workerSlots_) seat.share.count = threadsAt[seat.device->ordinal()];
}

}  // namespace paddle
