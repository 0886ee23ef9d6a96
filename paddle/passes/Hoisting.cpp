#include <map>
#include <optional>
#include <set>

#include "paddle/ops/recurrent/Loop.h"
#include "paddle/ops/recurrent/Scan.h"
#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

using Feed = Step::Feed;

/// Appends a loop to `outer`, with as much of its step as possible hoisted before and after it.
class Hoister {
 public:
  Hoister(Graph& outer, Node node)
      : outer_(outer),
        node_(std::move(node)),
        loop_(node_.as<LoopOp>()->clone()),
        step_(loop_->step) {
    node_.op = loop_;
    for (size_t i = 0; i < step_.inputs.size(); ++i) {
      const Step::Input& input = step_.inputs[i];
      if (input.feed != Feed::kMemory) outerValues_[input.value] = {input.feed, node_.inputs[i]};
    }
  }

  void run() {
    for (Node& node : std::exchange(step_.graph.nodes, {})) {
      if (std::ranges::all_of(node.inputs, [&](ValueId x) { return isWeight(x); }))
        computedWeights_.insert(node.outputs.begin(), node.outputs.end());
      const std::optional<Feed> feed = feedIfHoistable(node);
      feed ? hoistBefore(node, *feed) : step_.graph.nodes.push_back(std::move(node));
    }
    const std::vector<Node> after = node_.as<ScanOp>() ? moveAfterLoop() : std::vector<Node>();
    outer_.nodes.push_back(node_);
    outer_.nodes.insert(outer_.nodes.end(), after.begin(), after.end());
  }

 private:
  /// The value in the outer graph from which a value of the step is fed.
  struct OuterValue {
    Feed feed = Feed::kStatic;
    ValueId outside = 0;
  };

  const ValueInfo& info(ValueId value) const { return step_.graph.values[value]; }
  bool isParameter(ValueId value) const { return info(value).parameter != ValueInfo::kNone; }
  /// Whether it depends on parameters alone. Its rows then do not correspond to samples.
  bool isWeight(ValueId value) const {
    return isParameter(value) || computedWeights_.contains(value);
  }
  bool isFed(ValueId value, Feed feed) const {
    return outerValues_.contains(value) && outerValues_.at(value).feed == feed;
  }

  /// Whether the node's rows are independent, and all its values except parameters have this level.
  bool isRowWise(const Node& node, SequenceLevel level) const {
    const auto fits = [&](ValueId value) {
      const TensorType& type = info(value).type;
      if (computedWeights_.contains(value)) return false;
      return isParameter(value) || (type.level == level && type.width != kVariableWidth);
    };
    return node.op->hoisting() != Hoisting::kFixed && !isParameter(node.inputs[0]) &&
           std::ranges::all_of(node.inputs, fits) && std::ranges::all_of(node.outputs, fits);
  }

  /// If the node can run before the loop: how its outputs would be fed to the step.
  std::optional<Feed> feedIfHoistable(const Node& node) const {
    const auto readsOnly = [&](Feed feed) {
      return std::ranges::all_of(node.inputs,
                                 [&](ValueId x) { return isParameter(x) || isFed(x, feed); });
    };
    if (readsOnly(Feed::kStepped) && isRowWise(node, SequenceLevel::kRow)) return Feed::kStepped;
    if (readsOnly(Feed::kStatic) && node.op->hoisting() == Hoisting::kFree &&
        isRowWise(node, info(node.inputs[0]).type.level))
      return Feed::kStatic;
    return std::nullopt;
  }

  void hoistBefore(Node node, Feed feed) {
    for (ValueId& input : node.inputs) input = outerValues_.at(input).outside;
    for (ValueId& output : node.outputs) {
      const TensorType type = info(output).type;
      const Value outside =
          outer_.addValue({.type = feed == Feed::kStepped ? acrossSteps(type) : type});
      outerValues_[output] = {feed, outside.id};
      step_.inputs.push_back({feed, output, node.location.describe()});
      node_.inputs.push_back(output = outside.id);
    }
    outer_.nodes.push_back(std::move(node));
  }

  bool canRunAfterLoop(const Node& node) const {
    const auto staysNeeded = [&](ValueId value) {
      const auto gathers = std::ranges::count(step_.outputs, value, &Step::Output::value);
      return gathers > 1 || step_.needs(value);
    };
    // Gathering a static input would repeat it for every step.
    const auto isAvailable = [&](ValueId value) {
      return isFed(value, Feed::kStepped) ||
             (!isFed(value, Feed::kStatic) && !info(value).type.isSparse());
    };
    return isRowWise(node, SequenceLevel::kRow) &&
           std::ranges::none_of(node.outputs, staysNeeded) &&
           std::ranges::any_of(node.outputs, [&](ValueId value) { return step_.reads(value); }) &&
           std::ranges::all_of(node.inputs, isAvailable);
  }

  /// Removes from the step the nodes that only its outputs depend on, and returns them connected to
  /// the outer graph.
  std::vector<Node> moveAfterLoop() {
    std::vector<Node> tail;
    std::vector<Node>& nodes = step_.graph.nodes;
    for (int64_t index = std::ssize(nodes) - 1; index >= 0; --index) {
      if (!canRunAfterLoop(nodes[index])) continue;
      Node& node = tail.emplace_back(std::move(nodes[index]));
      nodes.erase(nodes.begin() + index);
      for (ValueId& output : node.outputs) {
        const int64_t position = outputFor(output, node.location);
        output = node_.outputs[position];
        node_.outputs.erase(node_.outputs.begin() + position);
        step_.outputs.erase(step_.outputs.begin() + position);
      }
      for (ValueId& input : node.inputs) {
        input = outerValues_.contains(input) ? outerValues_.at(input).outside
                                             : node_.outputs[outputFor(input, node.location)];
      }
    }
    std::ranges::reverse(tail);
    return tail;
  }

  /// The index of a value among the scan's outputs. It is appended if it is not one yet.
  int64_t outputFor(ValueId value, const SourceLocation& reader) {
    const auto found = std::ranges::find(step_.outputs, value, &Step::Output::value);
    if (found != step_.outputs.end()) return found - step_.outputs.begin();
    step_.outputs.push_back({value, "an input of " + reader.describe()});
    node_.outputs.push_back(outer_.addValue({.type = acrossSteps(info(value).type)}).id);
    return std::ssize(step_.outputs) - 1;
  }

  Graph& outer_;
  Node node_;
  std::shared_ptr<LoopOp> loop_;
  Step& step_;
  std::map<ValueId, OuterValue> outerValues_;
  std::set<ValueId> computedWeights_;
};

}  // namespace

void hoistOutOfLoops(Graph& graph) {
  for (Node& node : std::exchange(graph.nodes, {}))
    node.as<LoopOp>() ? Hoister(graph, std::move(node)).run()
                      : graph.nodes.push_back(std::move(node));
}

}  // namespace paddle
