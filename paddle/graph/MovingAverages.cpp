#include "paddle/graph/MovingAverages.h"

#include "paddle/kernels/Elementwise.h"

namespace paddle {

void MovingAverages::add(int parameter, const ConstMatrix& x, float kept, Device& device) {
  Update& update = updates_.try_emplace(parameter, device).first->second;
  const Matrix gained{update.gained.reserve(x.cols), 1, x.cols};
  if (update.isDue)
    device.run(kernel::Map{.function = fn::Linear{kept}, .x = gained, .y = storeIn(gained)});
  device.run(kernel::Map{.function = fn::Linear{1 - kept}, .x = x, .y = {gained, update.isDue}});
  update.kept = update.isDue ? update.kept * kept : kept;
  update.isDue = true;
}

void MovingAverages::clear() {
  for (auto& [parameter, update] : updates_) update.isDue = false;
}

void MovingAverages::applyTo(const Parameters& parameters,
                             std::span<Device* const> memories) const {
  for (const auto& [index, update] : updates_) {
    if (!update.isDue) continue;
    const Parameter& parameter = parameters[index];
    Device* const own = &update.device;
    std::vector<float> carried;  // To other GPUs.
    for (Device* device : own->isHost() ? std::span(&own, 1) : memories) {
      const float* gained = update.gained.data();
      if (device->ordinal() != own->ordinal()) {
        if (carried.empty()) carried = toHost(*own, gained, parameter.size());
        gained = staged(*device, carried);
      }
      const Matrix value{parameter.on(*device).buffer(PARAMETER_VALUE), 1, parameter.size()};
      device->run(
          kernel::Map{.function = fn::Linear{update.kept}, .x = value, .y = storeIn(value)});
      device->run(kernel::Map{.x = {gained, 1, value.cols}, .y = addTo(value)});
    }
  }
}

}  // namespace paddle
