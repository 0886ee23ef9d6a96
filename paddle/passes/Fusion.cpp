#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Softmax.h"
#include "paddle/ops/image/BatchNorm.h"
#include "paddle/ops/image/Convolution.h"
#include "paddle/ops/image/Nhwc.h"
#include "paddle/ops/loss/CrossEntropy.h"
#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

/// The node that produces each value, and the number of its readers.
class Producers {
 public:
  explicit Producers(Graph& graph)
      : graph_(graph), nodes_(graph.values.size()), readerCounts_(graph.values.size()) {
    for (Node& node : graph.nodes) {
      for (const ValueId input : node.inputs) ++readerCounts_[input];
      for (const ValueId output : node.outputs) nodes_[output] = &node;
    }
  }

  /// Null for a slot or a parameter.
  Node* of(ValueId value) const { return nodes_[value]; }

  /// The producer of `value`, if it is a T that can be fused into its reader: the value has one
  /// reader and is not pinned.
  template <class T>
  Node* fusibleProducer(ValueId value) const {
    Node* node = nodes_[value];
    const bool hasSingleReader = readerCounts_[value] == 1 && !graph_.values[value].isPinned;
    return node && hasSingleReader && node->as<T>() ? node : nullptr;
  }

 private:
  const Graph& graph_;
  std::vector<Node*> nodes_;
  std::vector<int> readerCounts_;
};

class LinearFuser {
 public:
  explicit LinearFuser(Graph& graph) : graph_(graph), producers_(graph) {}

  void run() {
    for (Node& node : graph_.nodes) {
      if (node.as<FusedLinearOp>()) fuseSummands(node);
      if (node.as<MapOp>()) fuseActivation(node);
    }
    std::erase_if(graph_.nodes, [](const Node& node) { return !node.op; });
  }

 private:
  /// The fusible producer of `value`, if it is a FusedLinearOp without an activation.
  Node* fusibleLinear(ValueId value) const {
    Node* sum = producers_.fusibleProducer<FusedLinearOp>(value);
    return sum && isIdentity(sum->as<FusedLinearOp>()->activation) ? sum : nullptr;
  }

  /// (a + b) + c becomes a + b + c.
  void fuseSummands(Node& node) {
    const FusedLinearParts outer = FusedLinearParts::of(node);
    FusedLinearParts merged{
        .bias = outer.bias, .activation = outer.activation, .width = outer.width};
    for (const FusedLinearParts::Term& term : outer.terms) {
      Node* inner = term.weight || term.scale != 1 ? nullptr : fusibleLinear(term.x);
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

  /// f(a + b) becomes one node, if the derivative of f can be computed from its output.
  void fuseActivation(Node& node) {
    const Function function = node.as<MapOp>()->function;
    Node* inner = fusibleLinear(node.inputs[0]);
    if (!inner || gradientNeedsInput(function)) return;
    FusedLinearParts parts = FusedLinearParts::of(*inner);
    parts.activation = function;
    parts.writeTo(node);
    inner->op = nullptr;
  }

  Graph& graph_;
  Producers producers_;
};

bool isRelu(const Function& function) { return std::holds_alternative<fn::Relu>(function); }

class ImageFuser {
 public:
  explicit ImageFuser(Graph& graph) : graph_(graph), producers_(graph) {}

  void run() {
    for (Node& node : graph_.nodes) {
      if (node.as<ChannelBiasOp>()) {
        fuseBias(node);
      } else if (node.as<MapOp>()) {
        fuseActivation(node);
      } else if (node.as<FusedLinearOp>()) {
        fuseResidual(node);
      }
    }
    std::erase_if(graph_.nodes, [](const Node& node) { return !node.op; });
  }

 private:
  /// Replaces `inner` and its reader `node` with `op`, whose inputs are those of `inner` and
  /// `more`.
  template <class T>
  static void merge(Node& inner, Node& node, const T& op, const std::vector<ValueId>& more = {}) {
    node.inputs = inner.inputs;
    node.inputs.insert(node.inputs.end(), more.begin(), more.end());
    node.op = std::make_shared<T>(op);
    node.location = inner.location;
    inner.op = nullptr;
  }

  void fuseBias(Node& node) {
    Node* inner = producers_.fusibleProducer<ConvolutionOp>(node.inputs[ChannelBiasOp::kX]);
    if (!inner) return;
    ConvolutionOp op = *inner->as<ConvolutionOp>();
    if (op.hasBias || !isIdentity(op.activation) ||
        op.settings.outputChannels() != node.as<ChannelBiasOp>()->channels) {
      return;
    }
    op.hasBias = true;
    merge(*inner, node, op, {node.inputs[ChannelBiasOp::kBias]});
  }

  void fuseActivation(Node& node) {
    const Function function = node.as<MapOp>()->function;
    if (Node* convolution = producers_.fusibleProducer<ConvolutionOp>(node.inputs[0])) {
      ConvolutionOp op = *convolution->as<ConvolutionOp>();
      if (!isIdentity(op.activation) || gradientNeedsInput(function)) return;
      op.activation = function;
      merge(*convolution, node, op);
    } else if (Node* norm = producers_.fusibleProducer<BatchNormOp>(node.inputs[0]);
               norm && isRelu(function)) {
      BatchNormOp op = *norm->as<BatchNormOp>();
      op.rectifies = true;
      merge(*norm, node, op);
    }
  }

  /// Fuses batchNorm(x) + y, with or without a ReLU.
  void fuseResidual(Node& node) {
    const FusedLinearParts sum = FusedLinearParts::of(node);
    const auto isPlain = [&](const FusedLinearParts::Term& term) {
      return !term.weight && term.scale == 1 &&
             graph_.values[term.x].type == graph_.values[node.outputs[0]].type;
    };
    if (sum.terms.size() != 2 || !std::ranges::all_of(sum.terms, isPlain) || sum.bias ||
        !(isIdentity(sum.activation) || isRelu(sum.activation))) {
      return;
    }
    for (const int own : {1, 0}) {
      // A sum has the sequence offsets of its first summand, and a batch norm those of its input.
      if (own == 1 && graph_.values[node.outputs[0]].type.level != SequenceLevel::kRow) continue;
      Node* norm = producers_.fusibleProducer<BatchNormOp>(sum.terms[own].x);
      if (!norm) continue;
      BatchNormOp op = *norm->as<BatchNormOp>();
      if (op.rectifies || op.residual) continue;
      op.residual = static_cast<int>(norm->inputs.size());
      op.rectifies = isRelu(sum.activation);
      return merge(*norm, node, op, {sum.terms[1 - own].x});
    }
  }

  Graph& graph_;
  Producers producers_;
};

}  // namespace

void fuseLinear(Graph& graph) { LinearFuser(graph).run(); }

// The softmax node remains. Other readers of p still send it gradients, and if there are none its
// backward step is skipped. Error clipping puts a node between the two, which prevents the fusion.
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

void markSparseGradients(Graph& graph) {
  const Producers producers(graph);
  for (const Node& node : graph.nodes) {
    if (!node.op->givesSparseGradient()) continue;
    Node* linear = producers.fusibleProducer<FusedLinearOp>(node.inputs[0]);
    if (!linear) continue;
    auto marked = std::make_shared<FusedLinearOp>(*linear->as<FusedLinearOp>());
    marked->expectsSparseGradient = true;
    linear->op = marked;
  }
}

void fuseImageOps(Graph& graph) { ImageFuser(graph).run(); }

}  // namespace paddle
