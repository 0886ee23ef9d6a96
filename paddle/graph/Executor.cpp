#include "paddle/graph/Executor.h"

#include "paddle/graph/OpContext.h"

namespace paddle {

Executor::Executor(const Plan& plan, const Parameters& parameters, Device& device, Device* host)
    : plan_(plan),
      device_(device),
      host_(host ? *host : device),
      values_(plan.storage.size()),
      sequences_(plan.storage.size()),
      gradients_(plan.storage.size()),
      hasGradient_(plan.storage.size()) {
  for (int i = 0; i < plan.bufferCount; ++i) buffers_.emplace_back(device);
  for (size_t id = 0; id < values_.size(); ++id) {
    const ValueInfo& info = plan.graph.values[id];
    values_[id].type = info.type;
    Device& own = deviceAt(info.onHost);
    for (const int buffer : {plan.storage[id].valueBuffer, plan.storage[id].gradientBuffer}) {
      if (buffer != Plan::kNoBuffer) buffers_[buffer] = DeviceArray<float>(own);
    }
    if (info.slot != ValueInfo::kNone)
      slots_.push_back({info.slot, static_cast<ValueId>(id), DeviceColumn(own)});
    if (info.parameter != ValueInfo::kNone) {
      const Parameter& parameter = parameters[info.parameter].on(own);
      values_[id].rows = parameter.rows();
      values_[id].values = parameter.buffer(PARAMETER_VALUE);
    }
  }
}

void Executor::setSlots(std::span<const Column> slots) {
  for (Slot& slot : slots_) values_[slot.value] = slot.column.show(slots[slot.index]);
}

void Executor::forward(Randomness randomness) {
  randomness_ = randomness;
  for (const Node& node : plan_.graph.nodes) {
    OpContext context(*this, node);
    try {
      node.op->forward(context);
    } catch (const Error& error) {
      fail("{}: {}", node.origin.describe(), error.what());
    }
  }
}

void Executor::backward(Gradients& gradients) {
  parameterGradients_ = &gradients;
  std::ranges::fill(hasGradient_, false);
  for (const int index : plan_.backwardOrder) {
    const Node& node = plan_.graph.nodes[index];
    OpContext context(*this, node);
    node.op->backward(context);
  }
}

std::vector<const Node*> Executor::inexactNodes() {
  std::vector<const Node*> nodes;
  for (const Node& node : plan_.graph.nodes) {
    OpContext context(*this, node);
    if (node.op->departsFromDerivative(context)) nodes.push_back(&node);
  }
  return nodes;
}

}  // namespace paddle
