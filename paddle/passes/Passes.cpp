#include "paddle/passes/Passes.h"

#include <algorithm>

namespace paddle {

Plan makePlan(Graph graph, Mode mode, bool optimize) {
  if (optimize) hoistOutOfLoops(graph);
  if (std::ranges::any_of(graph.nodes, [](const Node& node) { return node.location.onHost; }))
    insertTransfers(graph);
  if (optimize) {
    propagateNhwc(graph);
    fuseLinear(graph);
    fuseImageOps(graph);
    fuseSoftmaxCrossEntropy(graph);
  }
  if (mode == Mode::kTrain) protectTies(graph);

  Plan plan{.graph = std::move(graph)};
  plan.storage.resize(plan.graph.values.size());
  if (mode == Mode::kTrain) findNeededGradients(plan);
  planSteps(plan, optimize);
  assignBuffers(plan, /*reuse=*/optimize);
  return plan;
}

}  // namespace paddle
