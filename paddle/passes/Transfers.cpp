#include <optional>

#include "paddle/base/Error.h"
#include "paddle/ops/dense/Transfer.h"
#include "paddle/ops/recurrent/Loop.h"
#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

/// A value keeps its id on the main device, where code outside the graph reads it. Its copy on the
/// host gets a new id.
class TransferInserter {
 public:
  explicit TransferInserter(Graph& graph)
      : graph_(graph), hostCopies_(graph.values.size()), isOnMain_(graph.values.size(), true) {}

  void run() {
    for (Node& node : std::exchange(graph_.nodes, {})) {
      for (ValueId& input : node.inputs) {
        // A loop only lists its parameters. The nodes of its step read them.
        if (node.as<LoopOp>() && graph_.values[input].parameter != ValueInfo::kNone) continue;
        input = valueFor(input, node.location);
      }
      const std::vector<ValueId> outputs = node.outputs;
      if (node.location.onHost) {
        for (ValueId& output : node.outputs) {
          isOnMain_[output] = false;
          output = newHostCopy(output);
        }
      }
      graph_.nodes.push_back(node);
      for (const ValueId output : outputs) {
        if (graph_.values[output].isPinned) bringToMain(output, node.location);
      }
    }
  }

 private:
  /// The id of the value on the reader's device, after a transfer if one is needed.
  ValueId valueFor(ValueId value, const SourceLocation& reader) {
    const ValueInfo& info = graph_.values[value];
    if (info.parameter != ValueInfo::kNone) {
      if (info.onHost == reader.onHost) return value;
      fail("{} shares a parameter with a layer on another device; give both the same device",
           reader.describe());
    }
    if (!reader.onHost) {
      bringToMain(value, reader);
      return value;
    }
    if (!hostCopies_[value]) {
      const bool isSlot = info.slot != ValueInfo::kNone;  // Slots are fed to both devices.
      newHostCopy(value);
      if (!isSlot) transfer(value, *hostCopies_[value], reader);
    }
    return *hostCopies_[value];
  }

  ValueId newHostCopy(ValueId value) {
    ValueInfo hostCopy = graph_.values[value];
    hostCopy.onHost = true;
    hostCopy.isPinned = hostCopy.isSeeded = false;
    graph_.values.push_back(hostCopy);
    return *(hostCopies_[value] = static_cast<ValueId>(graph_.values.size() - 1));
  }

  void bringToMain(ValueId value, const SourceLocation& location) {
    if (isOnMain_[value]) return;
    isOnMain_[value] = true;
    transfer(*hostCopies_[value], value, location);
  }

  void transfer(ValueId from, ValueId to, SourceLocation location) {
    location.onHost = graph_.values[to].onHost;
    graph_.nodes.push_back({std::make_shared<TransferOp>(), {from}, {to}, std::move(location)});
  }

  Graph& graph_;
  std::vector<std::optional<ValueId>> hostCopies_;
  std::vector<bool> isOnMain_;
};

}  // namespace

void insertTransfers(Graph& graph) { TransferInserter(graph).run(); }

}  // namespace paddle
