#include "paddle/graph/MovingAverages.h"

#include "paddle/kernels/Elementwise.h"

namespace paddle {

void MovingAverages::add(int parameter, const ConstMatrix& x, float decay, Device& device) {
  OnDevice& own = devices_.try_emplace(&device, device).first->second;
  if (!own.updates.contains(parameter)) {
    own.increments.reserve(own.size + x.cols, own.size);
    own.updates[parameter].offset = std::exchange(own.size, own.size + x.cols);
  }
  Update& update = own.updates[parameter];
  const Matrix increment{own.increments.data() + update.offset, 1, x.cols};
  if (update.isPending)
    device.run(
        kernel::Unary{.function = fn::Linear{decay}, .x = increment, .y = storeIn(increment)});
  device.run(
      kernel::Unary{.function = fn::Linear{1 - decay}, .x = x, .y = {increment, update.isPending}});
  update.decay = update.isPending ? update.decay * decay : decay;
  update.isPending = true;
}

void MovingAverages::clear() {
  for (auto& [device, own] : devices_) {
    for (auto& [parameter, update] : own.updates) update.isPending = false;
  }
}

bool MovingAverages::isPending() const {
  for (const auto& [device, own] : devices_) {
    for (const auto& [parameter, update] : own.updates) {
      if (update.isPending) return true;
    }
  }
  return false;
}

void MovingAverages::OnDevice::applyOn(Device& device, const float* source,
                                       const Parameters& parameters) const {
  for (const auto& [index, update] : updates) {
    if (!update.isPending) continue;
    const Parameter& parameter = parameters[index].on(device);
    const Matrix value{parameter.buffer(PARAMETER_VALUE), 1, parameter.size()};
    device.run(
        kernel::Unary{.function = fn::Linear{update.decay}, .x = value, .y = storeIn(value)});
    device.run(kernel::Unary{.x = {source + update.offset, 1, value.cols}, .y = addTo(value)});
  }
}

void MovingAverages::apply(std::span<MovingAverages* const> replicas, const Parameters& parameters,
                           const Workers& workers) {
  const std::vector<Device*>& gpus = workers.distinctDevices();
  std::vector<const OnDevice*> onGpus;
  std::vector<Interconnect::Broadcast> broadcasts;
  for (MovingAverages* replica : replicas) {
    for (auto& [device, own] : replica->devices_) {
      if (device->isHost()) {
        own.applyOn(*device, own.increments.data(), parameters);
        continue;
      }
      onGpus.push_back(&own);
      broadcasts.push_back({.source = workers.indexOf(*device), .bytes = own.size * sizeof(float)});
      for (size_t i = 0; i < gpus.size(); ++i) {
        if (i == own.copies.size()) own.copies.emplace_back(*gpus[i]);
        const bool isSource = gpus[i]->ordinal() == device->ordinal();
        broadcasts.back().arrays.push_back(isSource ? own.increments.data()
                                                    : own.copies[i].reserve(own.size));
      }
    }
  }
  if (onGpus.empty()) return;
  if (gpus.size() > 1) workers.interconnect().broadcast(broadcasts);
  for (size_t i = 0; i < gpus.size(); ++i) {
    gpus[i]->beginCapture();
    for (size_t j = 0; j < onGpus.size(); ++j)
      onGpus[j]->applyOn(*gpus[i], static_cast<float*>(broadcasts[j].arrays[i]), parameters);
    gpus[i]->endCapture();
  }
}

}  // namespace paddle
