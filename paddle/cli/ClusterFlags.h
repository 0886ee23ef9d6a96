#pragma once

#include "paddle/distributed/Communicator.h"
#include "paddle/trainer/Options.h"

namespace paddle {

/// Checks the flags against the cluster and against those of the other ranks, and fills in what
/// follows from this process's rank.
void configureForCluster(Options& options, Communicator communicator);

}  // namespace paddle
