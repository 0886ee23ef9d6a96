#pragma once

#include "paddle/cluster/DenseSum.h"
#include "paddle/cluster/RowFetch.h"
#include "paddle/cluster/RowSum.h"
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
  Pauses pausesOf(int worker, const Gradients& gradients) override;
  void sumGradients(std::span<Gradients> threads) override;
  Scores sumScores(const Scores& own) const override;

 private:
  Cluster cluster_;
  RowFetch fetch_;
  RowSum rows_;
  std::unique_ptr<DenseSum> dense_;
};

}  // namespace paddle
