#include "paddle/ops/dense/Vjp.h"

#include "paddle/base/Error.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"

namespace paddle {
namespace {

/// Marks the values that depend on `input` through the edges for which `follows(node, i)` holds.
template <class Follows>
std::vector<bool> dependentsOf(Value input, const Follows& follows) {
  std::vector<bool> depends(input.graph->values.size());
  depends[input.id] = true;
  for (const Node& node : input.graph->nodes) {
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      if (!depends[node.inputs[i]] || !follows(node, i)) continue;
      for (const ValueId output : node.outputs) depends[output] = true;
    }
  }
  return depends;
}

[[noreturn]] void failToDifferentiate(const Graph& graph, const Node& node) {
  fail(
      "{}: its output depends on its input through {}, which a gradient_layer cannot "
      "differentiate",
      graph.location.describe(), node.location.describe());
}

}  // namespace

bool dependsOn(Value output, Value input) {
  return output.graph == input.graph &&
         dependentsOf(input, [](const Node&, int) { return true; })[output.id];
}

void VjpContext::refuse() const { failToDifferentiate(*dy_.graph, node_); }

Value gradientOf(Value output, Value input) {
  Graph& graph = *input.graph;
  // A path through an op without a rule is followed even if it has no gradient, to be refused.
  const std::vector<bool> varies = dependentsOf(input, [](const Node& node, int i) {
    return !node.as<HasVjp>() || node.op->isDifferentiable(i);
  });
  if (!varies[output.id]) return fullLike(input, input.width(), 0);

  const bool isOnHost = graph.location.onHost;
  const int64_t nodeCount = std::ssize(graph.nodes);
  std::vector<std::vector<Value>> gradients(varies.size());  // The terms of each value's.
  gradients[output.id] = {fullLike(output, output.width(), 1)};
  const auto isReached = [&](ValueId y) { return y != input.id && !gradients[y].empty(); };
  for (int64_t index = nodeCount - 1; index >= 0; --index) {
    const Node& node = graph.nodes[index];
    if (std::ranges::none_of(node.outputs, isReached)) continue;
    const auto* rule = node.as<HasVjp>();
    if (!rule) failToDifferentiate(graph, node);
    graph.location.onHost = node.location.onHost;  // Where its parameters are.
    const Value dy = sum(gradients[node.outputs[0]]);
    VjpContext context(graph.nodes[index], dy, varies, gradients);
    rule->vjp(context);
  }
  graph.location.onHost = isOnHost;

  // A sum has the sequence offsets of its first term.
  std::vector<Value>& terms = gradients[input.id];
  if (input.type().level != SequenceLevel::kRow || terms[0].type() != input.type())
    terms.insert(terms.begin(), fullLike(input, input.width(), 0));
  return sum(terms);
}

}  // namespace paddle
