#pragma once

#include "paddle/distributed/Cluster.h"
#include "paddle/parameter/Parameter.h"
#include "paddle/proto/ModelConfig.pb.h"

// Keeping the ranks' copies of parameters equal, where summing gradients does not see to it.

namespace paddle {

/// Gives every rank the values of rank 0, but for sharded tables.
void broadcastValues(Cluster cluster, Parameters& parameters);

/// The same for batch norm's moving statistics alone, which each rank gathers from its own samples.
void broadcastStatistics(Cluster cluster, const ModelConfig& model, Parameters& parameters);

}  // namespace paddle
