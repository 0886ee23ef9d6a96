#pragma once

#include "paddle/graph/Executor.h"
#include "paddle/machine/Scores.h"
#include "paddle/math/Batch.h"

namespace paddle {

/// The machines of the other ranks in a cluster. All ranks must make the same calls.
class MachinePeers {
 public:
  virtual ~MachinePeers() = default;

  /// Fills in what each sharded table has `fetched`.
  virtual void fetchRows(const Batch& batch) = 0;

  /// Where that worker's backward pass is to hand over the gradients that it has finished.
  virtual Pauses pausesOf(int worker, const Gradients& gradients) = 0;

  /// Changes the threads' gradients so that they add up to those of all ranks.
  virtual void sumGradients(std::span<Gradients> threads) = 0;
  virtual Scores sumScores(const Scores& own) const = 0;
};

}  // namespace paddle
