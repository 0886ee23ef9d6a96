#include <algorithm>

#include "paddle/ops/image/Convolution.h"
#include "paddle/ops/image/Pooling.h"
#include "paddle/passes/Passes.h"

namespace paddle {

void preserveMaxPoolTies(Graph& graph) {
  std::vector<bool> tiesMatter(graph.values.size());
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const auto* pooling = node->as<PoolOp>();
    const bool countsTies = pooling && pooling->shape.rule == PoolingShape::Rule::kMax;
    if (!countsTies &&
        std::ranges::none_of(node->outputs, [&](ValueId y) { return tiesMatter[y]; }))
      continue;
    for (const ValueId input : node->inputs) tiesMatter[input] = true;
    if (const auto* convolution = node->as<ConvolutionOp>()) {
      auto updated = std::make_shared<ConvolutionOp>(*convolution);
      updated->keepsTies = true;
      node->op = updated;
    }
  }
}

}  // namespace paddle
