#include "paddle/graph/MovingAverages.h"

#include "paddle/kernels/Elementwise.h"

namespace paddle {

void MovingAverages::add(int parameter, const ConstMatrix& x, float decay, Device& device) {
  Update& update = updates_.try_emplace(parameter, device).first->second;
  const Matrix increment{update.increment.reserve(x.cols), 1, x.cols};
  if (update.isPending)
    device.run(
        kernel::Unary{.function = fn::Linear{decay}, .x = increment, .y = storeIn(increment)});
  device.run(
      kernel::Unary{.function = fn::Linear{1 - decay}, .x = x, .y = {increment, update.isPending}});
  update.decay = update.isPending ? update.decay * decay : decay;
  update.isPending = true;
}

void MovingAverages::clear() {
  for (auto& [parameter, update] : updates_) update.isPending = false;
}

void MovingAverages::applyTo(const Parameters& parameters,
                             std::span<Device* const> memories) const {
  for (const auto& [index, update] : updates_) {
    if (!update.isPending) continue;
    const Parameter& parameter = parameters[index];
    Device* const own = &update.device;
    std::vector<float> onHost;  // For other GPUs.
    for (Device* device : own->isHost() ? std::span(&own, 1) : memories) {
      const float* increment = update.increment.data();
      if (device->ordinal() != own->ordinal()) {
        if (onHost.empty()) onHost = toHost(*own, increment, parameter.size());
        increment = staged(*device, onHost);
      }
      const Matrix value{parameter.on(*device).buffer(PARAMETER_VALUE), 1, parameter.size()};
      device->run(
          kernel::Unary{.function = fn::Linear{update.decay}, .x = value, .y = storeIn(value)});
      device->run(kernel::Unary{.x = {increment, 1, value.cols}, .y = addTo(value)});
    }
  }
}

}  // namespace paddle
