#include <algorithm>
#include <map>
#include <optional>

#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/image/Nhwc.h"
#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

/// Whether the op is elementwise, and so works in any layout.
bool ignoresLayout(const Node& node) {
  const auto* sum = node.as<FusedLinearOp>();
  return node.as<MapOp>() ||
         (sum && !sum->bias && std::ranges::none_of(sum->terms, [](const auto& term) {
            return term.weight.has_value();
          }));
}

/// Sinks each conversion to NCHW down the graph, until it cancels with a conversion to NHWC or
/// reaches an op that needs NCHW. The NCHW value keeps its id, so pinned values do not change.
class NhwcPropagator {
 public:
  explicit NhwcPropagator(Graph& graph) : graph_(graph) {}

  void run() {
    for (Node& node : std::exchange(graph_.nodes, {})) {
      for (ValueId& input : node.inputs) {
        if (replacements_.contains(input)) input = replacements_.at(input);
      }
      const Node* conversion = commonConversion(node);
      if (conversion && undoes(node, *conversion)) {
        replacements_[node.outputs[0]] = conversion->inputs[0];
      } else if (conversion && ignoresLayout(node)) {
        addBefore(*conversion, std::move(node));
      } else {
        add(std::move(node));
      }
    }
    dropUnreadConversions();
  }

 private:
  void add(Node node) {
    const auto* layout = node.as<ConvertLayoutOp>();
    if (layout && !layout->isToNhwc) conversions_[node.outputs[0]] = node;
    graph_.nodes.push_back(std::move(node));
  }

  /// The conversion that produces the first input, if equal ones produce all the others.
  const Node* commonConversion(const Node& node) const {
    const auto shapeOf = [&](ValueId value) {
      return std::pair(conversions_.at(value).as<ConvertLayoutOp>()->channels,
                       graph_.values[value].type.width);
    };
    const auto fits = [&](ValueId input) {
      return conversions_.contains(input) && shapeOf(input) == shapeOf(node.inputs[0]);
    };
    if (node.inputs.empty() || !std::ranges::all_of(node.inputs, fits)) return nullptr;
    return &conversions_.at(node.inputs[0]);
  }

  bool undoes(const Node& node, const Node& conversion) const {
    const auto* layout = node.as<ConvertLayoutOp>();
    return layout && layout->isToNhwc && !graph_.values[node.outputs[0]].isPinned &&
           layout->channels == conversion.as<ConvertLayoutOp>()->channels;
  }

  /// Adds the node so that it reads the NHWC inputs, and converts its output instead.
  void addBefore(const Node& conversion, Node node) {
    for (ValueId& input : node.inputs) input = conversions_.at(input).inputs[0];
    const ValueInfo& output = graph_.values[node.outputs[0]];
    const ValueId inner = graph_.addValue({.type = output.type, .onHost = output.onHost}).id;
    Node after{conversion.op, {inner}, std::exchange(node.outputs, {inner}), node.location};
    add(std::move(node));
    add(std::move(after));
  }

  void dropUnreadConversions() {
    std::vector<bool> isRead(graph_.values.size());
    for (const Node& node : graph_.nodes) {
      for (const ValueId input : node.inputs) isRead[input] = true;
    }
    std::erase_if(graph_.nodes, [&](const Node& node) {
      return node.as<ConvertLayoutOp>() && !isRead[node.outputs[0]] &&
             !graph_.values[node.outputs[0]].isPinned;
    });
  }

  Graph& graph_;
  std::map<ValueId, Node> conversions_;  // The conversions to NCHW, by output.
  std::map<ValueId, ValueId> replacements_;
};

}  // namespace

void propagateNhwc(Graph& graph) { NhwcPropagator(graph).run(); }

}  // namespace paddle
