#include "paddle/graph/ops/Classification.h"
#include "paddle/graph/ops/Elementwise.h"
#include "paddle/graph/ops/Sum.h"
#include "paddle/graph/passes/Passes.h"
#include "paddle/graph/passes/Producers.h"

namespace paddle {
namespace {

class SumFuser {
 public:
  explicit SumFuser(Graph& graph) : graph_(graph), producers_(graph) {}

  void run() {
    for (Node& node : graph_.nodes) {
      if (node.as<SumOp>()) absorbTerms(node);
      if (node.as<MapOp>()) absorbArgument(node);
    }
    std::erase_if(graph_.nodes, [](const Node& node) { return !node.op; });
  }

 private:
  /// The Sum without an activation that makes `value`, if nothing else needs to see that value.
  Node* privateSum(ValueId value) const {
    Node* sum = producers_.ofPrivate<SumOp>(value);
    return sum && isIdentity(sum->as<SumOp>()->activation) ? sum : nullptr;
  }

  /// (a + b) + c becomes a + b + c.
  void absorbTerms(Node& node) {
    const SumParts outer = SumParts::of(node);
    SumParts merged{.bias = outer.bias, .activation = outer.activation, .width = outer.width};
    for (const SumParts::Term& term : outer.terms) {
      Node* inner = term.weight || term.scale != 1 ? nullptr : privateSum(term.x);
      const SumParts parts = inner ? SumParts::of(*inner) : SumParts{};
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
    SumParts parts = SumParts::of(*inner);
    parts.activation = function;
    parts.writeTo(node);
    inner->op = nullptr;
  }

  Graph& graph_;
  Producers producers_;
};

}  // namespace

void fuseSums(Graph& graph) { SumFuser(graph).run(); }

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
