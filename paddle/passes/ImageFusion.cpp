#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/image/BatchNorm.h"
#include "paddle/ops/image/Convolution.h"
#include "paddle/ops/image/Nhwc.h"
#include "paddle/passes/Passes.h"
#include "paddle/passes/Producers.h"

namespace paddle {
namespace {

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
  /// Makes `node` do the work of `inner` too, as `op`, which has the inputs of `inner` and `more`.
  template <class T>
  static void merge(Node& inner, Node& node, const T& op, const std::vector<ValueId>& more = {}) {
    node.inputs = inner.inputs;
    node.inputs.insert(node.inputs.end(), more.begin(), more.end());
    node.op = std::make_shared<T>(op);
    node.location = inner.location;
    inner.op = nullptr;
  }

  void fuseBias(Node& node) {
    Node* inner = producers_.ofPrivate<ConvolutionOp>(node.inputs[ChannelBiasOp::kX]);
    if (!inner) return;
    ConvolutionOp op = *inner->as<ConvolutionOp>();
    if (op.hasBias || !isIdentity(op.activation) ||
        op.form.outputChannels() != node.as<ChannelBiasOp>()->channels) {
      return;
    }
    op.hasBias = true;
    merge(*inner, node, op, {node.inputs[ChannelBiasOp::kBias]});
  }

  void fuseActivation(Node& node) {
    const Function function = node.as<MapOp>()->function;
    if (Node* convolution = producers_.ofPrivate<ConvolutionOp>(node.inputs[0])) {
      ConvolutionOp op = *convolution->as<ConvolutionOp>();
      if (!isIdentity(op.activation) || keepsArgument(function)) return;
      op.activation = function;
      merge(*convolution, node, op);
    } else if (Node* norm = producers_.ofPrivate<BatchNormOp>(node.inputs[0]);
               norm && isRelu(function)) {
      BatchNormOp op = *norm->as<BatchNormOp>();
      op.rectifies = true;
      merge(*norm, node, op);
    }
  }

  /// A batch norm plus another value, perhaps under a ReLU.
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
      // The sum has the sequences of its first term, and a batch norm those of its own input.
      if (own == 1 && graph_.values[node.outputs[0]].type.level != Level::kRow) continue;
      Node* norm = producers_.ofPrivate<BatchNormOp>(sum.terms[own].x);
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

void fuseImageOps(Graph& graph) { ImageFuser(graph).run(); }

}  // namespace paddle
