#pragma once

#include "paddle/data/DataLoaderPeers.h"
#include "paddle/distributed/Communicator.h"

namespace paddle {

/// Keeps the ranks' data loaders in step, so that their batches are the parts of one global batch.
/// It is also where they learn that a rank has met bad data or has been told to stop.
class DistributedSampler : public DataLoaderPeers {
 public:
  explicit DistributedSampler(Communicator communicator) : communicator_(communicator) {}

  Partition shard() const override { return communicator_.partition(); }
  bool isSameOnAllRanks(const std::vector<std::string>& list) const override;
  void runOnAllRanks(const std::function<void()>& work) const override {
    communicator_.runOnAllRanks(work);
  }
  bool readOnAllRanks(const std::function<void()>& read, Batch& batch) const override;

 private:
  Communicator communicator_;
};

}  // namespace paddle
