#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/parameter/Parameter.h"
#include "paddle/proto/ExportedGraph.pb.h"

namespace paddle {

/// The values and nodes of a graph, with the steps of its loops. Its own ports are left empty.
exported::Graph graphMessage(const Graph& graph, const Parameters& parameters);

}  // namespace paddle
