#pragma once

#include <functional>
#include <string>

#include "paddle/tensor/Batch.h"

namespace paddle {

/// The sources of the other ranks in a cluster. All ranks must make the same calls.
class DataLoaderPeers {
 public:
  virtual ~DataLoaderPeers() = default;

  /// This rank among them all.
  virtual Partition shard() const = 0;
  virtual bool isSameOnAllRanks(const std::vector<std::string>& list) const = 0;
  /// What `work` throws on one rank, all throw.
  virtual void runOnAllRanks(const std::function<void()>& work) const = 0;

  /// Calls `read`, which may fill the batch, and notes its place among the ranks' batches. Returns
  /// whether any of those has a sample. It throws as `together` does.
  virtual bool readOnAllRanks(const std::function<void()>& read, Batch& batch) const = 0;
};

}  // namespace paddle
