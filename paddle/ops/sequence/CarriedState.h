#pragma once

#include <optional>

#include "paddle/graph/Graph.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// A base class of the ops that carry state from one batch to the next (--prev_batch_state). All
/// other ops are stateless, and can be shared; a plan with carried state must have a single
/// executor.
class CarriedState {
 public:
  explicit CarriedState(bool carries) : carries_(carries) {}

  bool carries() const { return carries_; }
  void reset() const { resume({}); }

  /// A copy of the state on the host, for checkpoints. It has no rows before the first batch.
  struct Snapshot {
    int64_t rows = 0;
    std::vector<float> values;
  };
  Snapshot snapshot() const;
  /// Makes the next batch start from this state.
  void resume(Snapshot snapshot) const;

 protected:
  /// The state, which the op reads and then overwrites. It is zeros in the first batch.
  Matrix carried(OpContext& context, int64_t rows, int64_t cols) const;
  /// Valid after this batch's call of `carried`.
  bool isFirstBatch() const { return batches_ == 1; }

 private:
  bool carries_;
  mutable std::optional<DeviceArray<float>> state_;
  mutable std::vector<float> resumed_;  // A restored state, until the next batch uploads it.
  mutable int64_t rows_ = 0;
  mutable int64_t cols_ = 0;
  mutable int64_t batches_ = 0;
};

/// The ops that carry state, in graph order.
std::vector<const CarriedState*> carriedStates(const Graph& graph);

/// Makes the next batch start from zeros.
void resetCarriedState(const Graph& graph);

}  // namespace paddle
