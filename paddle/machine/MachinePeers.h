#pragma once

#include "paddle/graph/Executor.h"
#include "paddle/machine/EvalResults.h"
#include "paddle/tensor/Batch.h"

namespace paddle {

/// The machines of the other ranks in a cluster. All ranks must make the same calls.
class MachinePeers {
 public:
  virtual ~MachinePeers() = default;

  /// Fills in what each sharded table has `fetched`.
  virtual void fetchRows(const Batch& batch) = 0;

  /// Where that worker's backward pass is to hand over the gradients that it has finished.
  virtual GradReadyHooks gradReadyHooks(int worker, const Gradients& gradients) = 0;

  /// Changes the threads' gradients so that they add up to those of all ranks.
  virtual void allReduceGradients(std::span<Gradients> threads) = 0;
  virtual EvalResults allReduceResults(const EvalResults& own) const = 0;
};

}  // namespace paddle
