#pragma once

#include "paddle/distributed/GradBucketReducer.h"
#include "paddle/distributed/RowFetch.h"
#include "paddle/distributed/SparseGradExchange.h"
#include "paddle/machine/MachinePeers.h"

namespace paddle {

/// Joins a machine to its counterparts on the other ranks.
class DistributedDataParallel : public MachinePeers {
 public:
  /// How dense gradients are summed. Under local steps they are not, and of tables only the sparse
  /// are.
  enum class Backend { kNone, kMpi, kNccl };

  DistributedDataParallel(Communicator communicator, const Program& program, Parameters& parameters,
                          Workers& workers, Backend route);

  void fetchRows(const Batch& batch) override { fetch_.fetchFor(batch); }
  GradReadyHooks gradReadyHooks(int worker, const Gradients& gradients) override;
  void allReduceGradients(std::span<Gradients> threads) override;
  EvalResults allReduceResults(const EvalResults& own) const override;

 private:
  Communicator communicator_;
  RowFetch fetch_;
  SparseGradExchange rows_;
  std::unique_ptr<GradBucketReducer> dense_;
};

/// Gives every rank the values of rank 0, but for sharded tables.
void broadcastParameters(Communicator communicator, Parameters& parameters);

/// The same for batch norm's moving statistics alone, which each rank gathers from its own samples.
void broadcastStatistics(Communicator communicator, const ModelConfig& model,
                         Parameters& parameters);

}  // namespace paddle
