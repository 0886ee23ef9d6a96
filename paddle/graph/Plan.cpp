#include "paddle/graph/Plan.h"

#include "paddle/graph/passes/Passes.h"

namespace paddle {

Plan::Plan(Graph lowered, Mode mode, bool optimize)
    : graph(std::move(lowered)), storage(graph.values.size()) {
  if (optimize) {
    fuseSums(graph);
    fuseSoftmaxCrossEntropy(graph);
  }
  if (mode == Mode::kTrain) findNeededGradients(*this);
  assignBuffers(*this, /*reuse=*/optimize);
}

}  // namespace paddle
