#pragma once

#include "paddle/data/DataLoaderPeers.h"
#include "paddle/distributed/Cluster.h"

namespace paddle {

/// Has the ranks take each batch together. It is also where they learn that one of them has met bad
/// data or has been told to stop.
class DistributedSampler : public DataLoaderPeers {
 public:
  explicit DistributedSampler(Cluster cluster) : cluster_(cluster) {}

  Partition shard() const override { return cluster_.share(); }
  bool isSameOnAllRanks(const std::vector<std::string>& list) const override;
  void runOnAllRanks(const std::function<void()>& work) const override { cluster_.together(work); }
  bool readOnAllRanks(const std::function<void()>& read, Batch& batch) const override;

 private:
  Cluster cluster_;
};

}  // namespace paddle
