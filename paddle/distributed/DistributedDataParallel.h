#pragma once

#include "paddle/distributed/Sharding.h"
#include "paddle/distributed/SparseGradExchange.h"
#include "paddle/machine/GradBucketReducer.h"
#include "paddle/machine/GradientMachine.h"

namespace paddle {

/// Synchronous data-parallel training: connects a machine to its counterparts on the other ranks.
/// It fetches sharded rows before a batch, and sums gradients and results after it.
class DistributedDataParallel : public MachinePeers {
 public:
  /// What all-reduces dense gradients. Under local SGD nothing does, and only the gradients of
  /// `sparse_update` parameters are summed.
  enum class Backend { kNone, kMpi, kNccl };

  DistributedDataParallel(Communicator communicator, const Program& program, Parameters& parameters,
                          Workers& workers, Backend backend);

  void fetchRows(const Batch& batch) override { fetch_.fetchFor(batch); }
  GradReadyHooks gradReadyHooks(int replica, const Gradients& gradients) override;
  void allReduceGradients(std::span<Gradients> replicas) override;
  EvalResults allReduceResults(const EvalResults& own) const override;

 private:
  Communicator communicator_;
  ShardedRowFetch fetch_;
  SparseGradExchange sparse_;
  std::unique_ptr<GradBucketReducer> dense_;
};

/// Gives every rank the values of rank 0, except for sharded parameters.
void broadcastParameters(Communicator communicator, Parameters& parameters);

/// The same for only batch norm's moving statistics, which each rank computes from its own samples.
void broadcastStatistics(Communicator communicator, const ModelConfig& model,
                         Parameters& parameters);

}  // namespace paddle
