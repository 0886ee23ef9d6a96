#pragma once

#include "paddle/distributed/GradBucketReducer.h"
#include "paddle/distributed/RowFetch.h"
#include "paddle/distributed/SparseGradExchange.h"
#include "paddle/machine/MachinePeers.h"

namespace paddle {

/// Joins a machine to its counterparts on the other ranks.
class RankLink : public MachinePeers {
 public:
  /// How dense gradients are summed. Under local steps they are not, and of tables only the sparse
  /// are.
  enum class Route { kNone, kThroughHost, kBetweenGpus };

  RankLink(Cluster cluster, const Program& program, Parameters& parameters, Workers& workers,
           Route route);

  void fetchRows(const Batch& batch) override { fetch_.fetchFor(batch); }
  GradReadyHooks gradReadyHooks(int worker, const Gradients& gradients) override;
  void allReduceGradients(std::span<Gradients> threads) override;
  EvalResults allReduceResults(const EvalResults& own) const override;

 private:
  Cluster cluster_;
  RowFetch fetch_;
  SparseGradExchange rows_;
  std::unique_ptr<GradBucketReducer> dense_;
};

}  // namespace paddle
