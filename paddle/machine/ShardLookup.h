#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/parameter/Parameter.h"

namespace paddle {

/// A product of a slot with a sharded table. It runs on the rows that were fetched for the batch,
/// and on a copy of the slot that names their places among those.
struct ShardLookup {
  int slot;
  int parameter;
  ValueId table;
};

/// Gives each such product of a freshly lowered graph a slot of its own, from `firstSlot` on.
std::vector<ShardLookup> redirectShardLookups(Graph& graph, const Parameters& parameters,
                                              int firstSlot);

}  // namespace paddle
