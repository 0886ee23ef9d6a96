#pragma once

#include <functional>
#include <string>

#include "paddle/tensor/Batch.h"

namespace paddle {

/// What a data loader needs from the other ranks in distributed training. DistributedSampler
/// implements it. The calls that involve all ranks are collective: every rank must make them, in
/// the same order.
class DataLoaderPeers {
 public:
  virtual ~DataLoaderPeers() = default;

  /// This rank's index, and the number of ranks.
  virtual Partition shard() const = 0;
  virtual bool isSameOnAllRanks(const std::vector<std::string>& list) const = 0;
  /// Runs `work`. If it throws on one rank, all ranks throw.
  virtual void runOnAllRanks(const std::function<void()>& work) const = 0;

  /// Runs `read`, which may fill `batch`, and sets the batch's offset within the global batch.
  /// Returns whether any rank has a sample. It throws as `runOnAllRanks` does.
  virtual bool readOnAllRanks(const std::function<void()>& read, Batch& batch) const = 0;
};

}  // namespace paddle
