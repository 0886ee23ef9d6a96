#include <algorithm>

#include "paddle/ops/image/Convolution.h"
#include "paddle/ops/image/Pooling.h"
#include "paddle/passes/Passes.h"

namespace paddle {

void protectTies(Graph& graph) {
  std::vector<bool> tiesMatter(graph.values.size());
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const auto* pooling = node->as<ImagePoolingOp>();
    const bool countsTies = pooling && pooling->shape.rule == PoolingShape::Rule::kMax;
    if (!countsTies &&
        std::ranges::none_of(node->outputs, [&](ValueId y) { return tiesMatter[y]; }))
      continue;
    for (const ValueId input : node->inputs) tiesMatter[input] = true;
    if (const auto* convolution = node->as<ConvolutionOp>()) {
      auto careful = std::make_shared<ConvolutionOp>(*convolution);
      careful->keepsTies = true;
      node->op = careful;
    }
  }
}

}  // namespace paddle
