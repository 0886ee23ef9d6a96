#include "paddle/graph/Executor.h"

#include "paddle/graph/OpContext.h"

namespace paddle {

Executor::Executor(const Plan& plan, const Parameters& parameters, Device& device, Device* host)
    : Executor(plan, parameters, device, host ? *host : device, std::make_shared<Workspace>()) {}

Executor::Executor(const Plan& plan, const Executor& outer)
    : Executor(plan, outer.parameters_, outer.device_, outer.host_, outer.workspace_) {
  isLoopStep_ = true;
}

Executor::Executor(const Plan& plan, const Parameters& parameters, Device& device, Device& host,
                   std::shared_ptr<Workspace> workspace)
    : plan_(plan),
      parameters_(parameters),
      device_(device),
      host_(host),
      values_(plan.storage.size()),
      sequences_(plan.storage.size()),
      gradients_(plan.storage.size()),
      hasGradient_(plan.storage.size()),
      bypassedTo_(plan.storage.size()),
      workspace_(std::move(workspace)) {
  buffers_.reserve(plan.bufferCount);
  for (int i = 0; i < plan.bufferCount; ++i) buffers_.emplace_back(device);
  for (size_t id = 0; id < values_.size(); ++id) {
    const ValueInfo& info = plan.graph.values[id];
    values_[id].type = info.type;
    Device& own = deviceAt(info.onHost);
    for (const int buffer : {plan.storage[id].valueBuffer, plan.storage[id].gradientBuffer}) {
      if (buffer != Plan::kNoBuffer) buffers_[buffer] = DeviceArray<float>(own);
    }
    if (info.slot != ValueInfo::kNone)
      slots_.push_back({info.slot, static_cast<ValueId>(id), DeviceTensor(own)});
    if (info.parameter != ValueInfo::kNone) {
      const Parameter& parameter = parameters[info.parameter].on(own);
      values_[id].rows = parameter.rows();
      values_[id].values = parameter.buffer(PARAMETER_VALUE);
    }
  }
}

void Executor::setSlots(std::span<const HostTensor> slots) {
  for (Slot& slot : slots_) values_[slot.value] = slot.column.upload(slots[slot.index]);
}

void Executor::forward(Randomness randomness) {
  randomness_ = randomness;
  if (!isLoopStep_) workspace_->packedWeights.invalidate();
  for (const Node& node : plan_.graph.nodes) {
    const Profile::Span span(workspace_->profile, Profile::Phase::kForward, &node.location);
    OpContext context(*this, node);
    try {
      node.op->forward(context);
    } catch (const Error& error) {
      fail("{}: {}", node.location.describe(), error.what());
    } catch (const std::bad_alloc&) {
      node.location.failForMemory();
    }
  }
}

void Executor::backward(Gradients& gradients, const GradReadyHooks& hooks) {
  clearGradients();
  const auto spanOf = [&](const Node& node) {
    return Profile::Span(workspace_->profile, Profile::Phase::kBackward, &node.location);
  };
  int64_t done = 0;
  const auto advanceTo = [&](int64_t end) {
    propagate(gradients, std::span(plan_.backwardOrder).subspan(done, end - done));
    for (Gradient& gradient : gradients) gradient.flush(spanOf);
    done = end;
  };
  for (const int64_t nodeCount : hooks.afterNodes) {
    advanceTo(nodeCount);
    hooks.onReady();
  }
  advanceTo(std::ssize(plan_.backwardOrder));
}

void Executor::feed(ValueId id, Tensor tensor) {
  tensor.type = plan_.graph.values[id].type;
  values_[id] = tensor;
}

SequenceOffsets& Executor::newSequences(ValueId id) {
  if (!sequences_[id]) sequences_[id] = std::make_unique<SequenceOffsets>();
  SequenceOffsets& sequences = *sequences_[id];
  for (auto* list : {&sequences.starts, &sequences.subStarts, &sequences.firstSubSequences})
    list->assign(1, 0);
  return sequences;
}

void Executor::clearGradients() { std::ranges::fill(hasGradient_, false); }

void Executor::collectGradient(ValueId id, const Matrix& total) {
  gradients_[id] = total;
  hasGradient_[id] = true;
}

OutputView Executor::gradientOutput(ValueId id) {
  id = bypassedTo_[id].value_or(id);
  Matrix& gradient = gradients_[id];
  if (std::exchange(hasGradient_[id], true)) return addTo(gradient);
  const ConstMatrix value = values_[id].matrix();
  DeviceArray<float>& buffer = buffers_[plan_.storage[id].gradientBuffer];
  gradient = {buffer.reserve(std::max<int64_t>(value.size(), 1)), value.rows, value.cols};
  return storeIn(gradient);
}

void Executor::propagate(Gradients& gradients, std::span<const int> nodes) {
  parameterGradients_ = &gradients;
  for (const int index : nodes) {
    const Node& node = plan_.graph.nodes[index];
    const Profile::Span span(workspace_->profile, Profile::Phase::kBackward, &node.location);
    OpContext context(*this, node);
    node.location.withMemoryErrorContext([&] { node.op->backward(context); });
  }
}

std::vector<const Node*> Executor::inexactNodes() {
  std::vector<const Node*> nodes;
  for (const Node& node : plan_.graph.nodes) {
    OpContext context(*this, node);
    if (node.op->hasInexactGradient(context)) nodes.push_back(&node);
  }
  return nodes;
}

}  // namespace paddle
