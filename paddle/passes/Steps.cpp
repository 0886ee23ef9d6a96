#include "paddle/ops/recurrent/Loop.h"
#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

/// The step's graph, marked with what the loop reads from it and the gradients that cross its edge.
Graph markedGraph(const Step& step, const Node& node, const Plan& outer) {
  Graph graph = step.graph;
  for (size_t i = 0; i < step.inputs.size(); ++i) {
    const Step::Input& input = step.inputs[i];
    if (input.feed == Step::Feed::kParameter || !step.reads(input.value)) continue;
    ValueInfo& info = graph.values[input.value];
    info.isTrained = outer.storage[node.inputs[i]].wantsGradient;
    if (input.feed != Step::Feed::kMemory) continue;
    info.isTrained = info.type.isDense();
    graph.values[input.source].isPinned = graph.values[input.source].isSeeded = true;
  }
  for (size_t i = 0; i < step.outputs.size(); ++i) {
    ValueInfo& info = graph.values[step.outputs[i].value];
    info.isPinned = true;
    info.isSeeded = info.isSeeded || outer.storage[node.outputs[i]].wantsGradient;
  }
  return graph;
}

}  // namespace

void planSteps(Plan& plan, bool optimize) {
  for (int index = 0; index < std::ssize(plan.graph.nodes); ++index) {
    Node& node = plan.graph.nodes[index];
    if (!node.as<LoopOp>()) continue;
    const std::shared_ptr<LoopOp> loop = node.as<LoopOp>()->clone();
    const Mode mode =
        std::ranges::count(plan.backwardOrder, index) > 0 ? Mode::kTrain : Mode::kTest;
    loop->plan =
        std::make_shared<Plan>(makePlan(markedGraph(loop->step, node, plan), mode, optimize));
    node.op = loop;
  }
}

}  // namespace paddle
