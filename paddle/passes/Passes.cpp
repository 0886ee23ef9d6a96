#include "paddle/passes/Passes.h"

#include <algorithm>
#include "paddle/ops/image/Pooling.h"
#include "paddle/ops/recurrent/Loop.h"

namespace paddle {
namespace {

/// A copy of the step's graph, with the values that the loop reads pinned, and with the values
/// marked through which gradients enter and leave.
Graph annotatedStepGraph(const Step& step, const Node& node, const Plan& outer) {
  Graph graph = step.graph;
  for (size_t i = 0; i < step.inputs.size(); ++i) {
    const Step::Input& input = step.inputs[i];
    if (input.feed == Step::Feed::kParameter || !step.reads(input.value)) continue;
    ValueInfo& info = graph.values[input.value];
    info.isTrained = outer.storage[node.inputs[i]].needsGradient;
    if (input.feed != Step::Feed::kMemory) continue;
    info.isTrained = info.type.isDense();
    graph.values[input.source].isPinned = graph.values[input.source].isSeeded = true;
  }
  for (size_t i = 0; i < step.outputs.size(); ++i) {
    ValueInfo& info = graph.values[step.outputs[i].value];
    info.isPinned = true;
    info.isSeeded = info.isSeeded || outer.storage[node.outputs[i]].needsGradient;
  }
  return graph;
}

}  // namespace

Plan makePlan(Graph graph, Mode mode, bool optimize) {
  if (optimize) {
    hoistOutOfLoops(graph);
    skipUnreadSteps(graph);
  }
  if (std::ranges::any_of(graph.nodes, [](const Node& node) { return node.location.onHost; }))
    insertTransfers(graph);
  if (optimize) {
    propagateNhwc(graph);
    fuseLinear(graph);
    fuseImageOps(graph);
    fuseSoftmaxCrossEntropy(graph);
    markSparseGradients(graph);
  }
  const auto isPoolGradient = [](const Node& node) { return node.as<PoolGradientOp>() != nullptr; };
  if (mode == Mode::kTrain || std::ranges::any_of(graph.nodes, isPoolGradient))
    preserveMaxPoolTies(graph);

  Plan plan{.graph = std::move(graph)};
  plan.storage.resize(plan.graph.values.size());
  if (mode == Mode::kTrain) findNeededGradients(plan);
  planSteps(plan, optimize);
  assignBuffers(plan, /*reuse=*/optimize);
  return plan;
}

void planSteps(Plan& plan, bool optimize) {
  for (int index = 0; index < std::ssize(plan.graph.nodes); ++index) {
    Node& node = plan.graph.nodes[index];
    if (!node.as<LoopOp>()) continue;
    const std::shared_ptr<LoopOp> loop = node.as<LoopOp>()->clone();
    const Mode mode =
        std::ranges::count(plan.backwardOrder, index) > 0 ? Mode::kTrain : Mode::kTest;
    loop->plan = std::make_shared<Plan>(
        makePlan(annotatedStepGraph(loop->step, node, plan), mode, optimize));
    node.op = loop;
  }
}

}  // namespace paddle
