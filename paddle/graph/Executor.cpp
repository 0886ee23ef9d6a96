#include "paddle/graph/Executor.h"

#include "paddle/graph/OpContext.h"

namespace paddle {

Executor::Executor(const Plan& plan, const Parameters& parameters, Device& device)
    : plan_(plan),
      device_(device),
      values_(plan.storage.size()),
      gradients_(plan.storage.size()),
      hasGradient_(plan.storage.size()) {
  for (int i = 0; i < plan.bufferCount; ++i) buffers_.emplace_back(device);
  for (size_t id = 0; id < values_.size(); ++id) {
    const ValueInfo& info = plan.graph.values[id];
    values_[id].type = info.type;
    if (info.slot != ValueInfo::kNone) slotValues_.emplace_back(info.slot, id);
    if (info.parameter != ValueInfo::kNone) {
      values_[id].rows = parameters[info.parameter].rows();
      values_[id].values = parameters[info.parameter].buffer(PARAMETER_VALUE);
    }
  }
}

void Executor::forward(std::span<const Tensor> slots, Randomness randomness) {
  randomness_ = randomness;
  for (const auto& [slot, id] : slotValues_) values_[id] = slots[slot];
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
