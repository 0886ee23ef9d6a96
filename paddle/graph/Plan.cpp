#include "paddle/graph/Plan.h"

#include <algorithm>

#include "paddle/graph/passes/Passes.h"

namespace paddle {

Plan::Plan(Graph lowered, Mode mode, bool optimize) : graph(std::move(lowered)) {
  if (optimize) hoistOutOfLoops(graph);
  if (std::ranges::any_of(graph.nodes, [](const Node& node) { return node.origin.onHost; }))
    insertTransfers(graph);
  if (optimize) {
    keepChannelsLast(graph);
    fuseSums(graph);
    fuseImageOps(graph);
    fuseSoftmaxCrossEntropy(graph);
  }
  if (mode == Mode::kTrain) protectTies(graph);
  storage.resize(graph.values.size());
  if (mode == Mode::kTrain) findNeededGradients(*this);
  planSteps(*this, optimize);
  assignBuffers(*this, /*reuse=*/optimize);
}

}  // namespace paddle
