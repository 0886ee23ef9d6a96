#include <algorithm>
#include <map>

#include "paddle/ops/sequence/SegmentReduce.h"
#include "paddle/ops/sequence/SequenceSlice.h"
#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

class UnreadStepSkipper {
 public:
  explicit UnreadStepSkipper(Graph& graph)
      : graph_(graph),
        nodes_(std::exchange(graph.nodes, {})),
        producers_(graph.values.size(), kNoNode),
        readerCounts_(graph.values.size()),
        isMoved_(nodes_.size()) {
    for (int index = 0; index < std::ssize(nodes_); ++index) {
      for (const ValueId input : nodes_[index].inputs) ++readerCounts_[input];
      for (const ValueId output : nodes_[index].outputs) producers_[output] = index;
    }
  }

  void run() {
    std::vector<std::vector<int>> feeders(nodes_.size());
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (takesFirstSteps(nodes_[i])) feeders[i] = claimFeeders(nodes_[i]);
    }
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (isMoved_[i]) continue;
      if (!feeders[i].empty()) addOnFirstSteps(feeders[i], nodes_[i]);
      graph_.nodes.push_back(nodes_[i]);
    }
  }

 private:
  static constexpr int kNoNode = -1;

  bool isParameter(ValueId id) const { return graph_.values[id].parameter != ValueInfo::kNone; }

  bool isDenseSequence(ValueId id) const {
    const TensorType& type = graph_.values[id].type;
    return type.isDense() && type.level == SequenceLevel::kSequence && type.width != kVariableWidth;
  }

  /// Dropout is among these: its mask depends on a row's sample and step, which stay the same.
  bool worksOnSteps(const Node& node) const {
    const auto fits = [&](ValueId id) { return isDenseSequence(id) || isParameter(id); };
    return node.op->hoisting() != Hoisting::kFixed && node.outputs.size() == 1 &&
           isDenseSequence(node.outputs[0]) && isDenseSequence(node.inputs[0]) &&
           std::ranges::all_of(node.inputs, fits);
  }

  /// The row-wise nodes whose outputs lead nowhere but to `reader`, in order.
  std::vector<int> claimFeeders(const Node& reader) {
    std::vector<int> feeders;
    std::map<ValueId, int> reads;
    for (std::vector<ValueId> pending = reader.inputs; !pending.empty();) {
      const ValueId value = pending.back();
      pending.pop_back();
      const int index = producers_[value];
      const ValueInfo& info = graph_.values[value];
      if (++reads[value] < readerCounts_[value] || info.isPinned || info.isSeeded ||
          index == kNoNode || !worksOnSteps(nodes_[index])) {
        continue;
      }
      isMoved_[index] = true;
      feeders.push_back(index);
      pending.insert(pending.end(), nodes_[index].inputs.begin(), nodes_[index].inputs.end());
    }
    std::ranges::sort(feeders);
    return feeders;
  }

  void addOnFirstSteps(const std::vector<int>& feeders, const Node& reader) {
    const auto isComputedHere = [&](ValueId id) {
      return std::ranges::binary_search(feeders, producers_[id]);
    };
    // A row-wise op passes on the sequence offsets of its first input.
    ValueId like = reader.inputs[0];
    while (isComputedHere(like)) like = nodes_[producers_[like]].inputs[0];

    std::map<ValueId, ValueId> truncated;
    for (const int index : feeders) {
      Node node = nodes_[index];
      graph_.location = node.location;
      for (ValueId& input : node.inputs) {
        if (isParameter(input) || isComputedHere(input)) continue;
        if (!truncated.contains(input))
          truncated[input] = truncateToFirstStep({&graph_, input}, {&graph_, like}).id;
        input = truncated[input];
      }
      graph_.nodes.push_back(std::move(node));
    }
  }

  Graph& graph_;
  std::vector<Node> nodes_;
  std::vector<int> producers_;
  std::vector<int> readerCounts_;
  std::vector<bool> isMoved_;
};

}  // namespace

void skipUnreadSteps(Graph& graph) { UnreadStepSkipper(graph).run(); }

}  // namespace paddle
