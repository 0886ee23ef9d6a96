#include "paddle/graph/Graph.h"

#include "paddle/parameter/Parameter.h"
#include "paddle/tensor/HostMemory.h"

namespace paddle {

std::string SourceLocation::describe() const {
  const std::string named = fmt::format("{} '{}'", kind, name);
  return sourceLine.empty() ? named : fmt::format("{} ({})", named, sourceLine);
}

void SourceLocation::failForMemory(const char* cause) const { fail("{}: {}", describe(), cause); }

Value Graph::addValue(ValueInfo info) {
  values.push_back(std::move(info));
  return {this, static_cast<ValueId>(values.size() - 1)};
}

Value Graph::addSlot(int slot, TensorType type) { return addValue({.type = type, .slot = slot}); }

Value Graph::addParameter(int index, const Parameter& parameter) {
  return addValue({.type = {TensorKind::kDense, parameter.width()},
                   .parameter = index,
                   .onHost = parameter.device().isHost(),
                   .isTrained = !parameter.config().is_static()});
}

std::vector<Value> Graph::addNode(std::shared_ptr<const Op> op, const std::vector<Value>& inputs,
                                  const std::vector<TensorType>& outputs) {
  Node node{.op = std::move(op), .location = location};
  for (const Value& input : inputs) node.inputs.push_back(input.id);
  std::vector<Value> results;
  for (const TensorType& type : outputs) {
    if (type.isDense())
      location.withMemoryErrorContext(
          [&] { requireMemory(sizeof(float) * static_cast<double>(type.width)); });
    results.push_back(addValue({.type = type}));
    node.outputs.push_back(results.back().id);
  }
  nodes.push_back(std::move(node));
  return results;
}

}  // namespace paddle
