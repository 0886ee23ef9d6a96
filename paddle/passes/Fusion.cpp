#include "paddle/ops/dense/Classification.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/passes/Passes.h"
#include "paddle/passes/Producers.h"

namespace paddle {
namespace {

class LinearFuser {
 public:
  explicit LinearFuser(Graph& graph) : graph_(graph), producers_(graph) {}

  void run() {
    for (Node& node : graph_.nodes) {
      if (node.as<FusedLinearOp>()) absorbTerms(node);
      if (node.as<MapOp>()) absorbArgument(node);
    }
    std::erase_if(graph_.nodes, [](const Node& node) { return !node.op; });
  }

 private:
  /// The Sum without an activation that makes `value`, if nothing else needs to see that value.
  Node* privateSum(ValueId value) const {
    Node* sum = producers_.ofPrivate<FusedLinearOp>(value);
    return sum && isIdentity(sum->as<FusedLinearOp>()->activation) ? sum : nullptr;
  }

  /// (a + b) + c becomes a + b + c.
  void absorbTerms(Node& node) {
    const FusedLinearParts outer = FusedLinearParts::of(node);
    FusedLinearParts merged{
        .bias = outer.bias, .activation = outer.activation, .width = outer.width};
    for (const FusedLinearParts::Term& term : outer.terms) {
      Node* inner = term.weight || term.scale != 1 ? nullptr : privateSum(term.x);
      const FusedLinearParts parts = inner ? FusedLinearParts::of(*inner) : FusedLinearParts{};
      if (!inner || (parts.bias && merged.bias)) {
        merged.terms.push_back(term);
        continue;
      }
      merged.terms.insert(merged.terms.end(), parts.terms.begin(), parts.terms.end());
      if (parts.bias) merged.bias = parts.bias;
      inner->op = nullptr;
    }
    merged.writeTo(node);
  }

  /// f(a + b) becomes one node, if f's derivative can do without a + b.
  void absorbArgument(Node& node) {
    const Function function = node.as<MapOp>()->function;
    Node* inner = privateSum(node.inputs[0]);
    if (!inner || keepsArgument(function)) return;
    FusedLinearParts parts = FusedLinearParts::of(*inner);
    parts.activation = function;
    parts.writeTo(node);
    inner->op = nullptr;
  }

  Graph& graph_;
  Producers producers_;
};

}  // namespace

void fuseLinear(Graph& graph) { LinearFuser(graph).run(); }

// The softmax stays. Other readers of p still send it their gradients, and if there are none its
// backward step is skipped. Error clipping puts a node between the two, and so prevents this.
void fuseSoftmaxCrossEntropy(Graph& graph) {
  const Producers producers(graph);
  for (Node& node : graph.nodes) {
    if (!node.as<CrossEntropyOp>()) continue;
    const Node* producer = producers.of(node.inputs[0]);
    const auto* softmax = producer ? producer->as<SoftmaxOp>() : nullptr;
    if (!softmax || softmax->overSequences) continue;
    node.op = std::make_shared<CrossEntropyOp>(/*hasLogits=*/true);
    node.inputs.push_back(producer->inputs[0]);
  }
}

}  // namespace paddle
