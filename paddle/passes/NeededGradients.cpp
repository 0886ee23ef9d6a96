#include <algorithm>

#include "paddle/passes/Passes.h"

namespace paddle {

void findNeededGradients(Plan& plan) {
  const Graph& graph = plan.graph;
  const auto forEachDifferentiableInput = [](const Node& node, const auto& body) {
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      if (node.op->isDifferentiable(i)) body(node.inputs[i]);
    }
  };

  // Forward: find the values that depend on a trained parameter.
  std::vector<bool> dependsOnParameter;
  for (const ValueInfo& value : graph.values) dependsOnParameter.push_back(value.isTrained);
  for (const Node& node : graph.nodes) {
    if (node.op->seedsGradient()) continue;
    bool depends = false;
    forEachDifferentiableInput(
        node, [&](ValueId input) { depends = depends || dependsOnParameter[input]; });
    for (const ValueId output : node.outputs) {
      dependsOnParameter[output] = depends && graph.values[output].type.isDense();
    }
  }

  // Backward: of those, mark the ones that lead to an objective or to a seeded value.
  for (size_t id = 0; id < graph.values.size(); ++id)
    plan.storage[id].needsGradient = graph.values[id].isSeeded && dependsOnParameter[id];
  for (int index = static_cast<int>(graph.nodes.size()) - 1; index >= 0; --index) {
    const Node& node = graph.nodes[index];
    const auto needsGradient = [&](ValueId value) { return plan.storage[value].needsGradient; };
    if (!node.op->seedsGradient() && std::ranges::none_of(node.outputs, needsGradient)) continue;
    bool passesAny = false;
    forEachDifferentiableInput(node, [&](ValueId input) {
      if (dependsOnParameter[input]) plan.storage[input].needsGradient = passesAny = true;
    });
    if (passesAny) plan.backwardOrder.push_back(index);
  }
}

}  // namespace paddle
