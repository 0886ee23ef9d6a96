#include "paddle/machine/ShardLookup.h"

#include "paddle/ops/dense/FusedLinear.h"

namespace paddle {

std::vector<ShardLookup> redirectShardLookups(Graph& graph, const Parameters& parameters,
                                              int firstSlot) {
  std::vector<ShardLookup> lookups;
  for (Node& node : graph.nodes) {
    for (const ValueId input : node.inputs) {
      const int parameter = graph.values[input].parameter;
      if (parameter == ValueInfo::kNone || !parameters[parameter].isSharded()) continue;
      const ValueInfo ids = graph.values[node.inputs[0]];
      if (!node.as<FusedLinearOp>() || ids.slot == ValueInfo::kNone || ids.type.isDense()) {
        fail(
            "{} has a dense input, so the rows of parameter '{}' cannot be spread over the ranks; "
            "drop its sparse_update",
            node.location.describe(), parameters[parameter].name());
      }
      node.inputs[0] = graph.addSlot(firstSlot + static_cast<int>(lookups.size()), ids.type).id;
      lookups.push_back({ids.slot, parameter, input});
    }
  }
  return lookups;
}

}  // namespace paddle
