#pragma once

#include <optional>

#include "paddle/graph/Graph.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// A base for the ops that can hand rows on from one batch to the next. It is the one exception to
/// the rule that an op holds only settings, so a plan in which one does must have a single
/// executor.
class CarriedState {
 public:
  explicit CarriedState(bool carries) : carries_(carries) {}

  bool carries() const { return carries_; }
  void reset() const { resume({}); }

  /// What the last batch left, on the host. No rows before the first batch.
  struct Snapshot {
    int64_t rows = 0;
    std::vector<float> values;
  };
  Snapshot snapshot() const;
  /// The next batch goes on from it.
  void resume(Snapshot snapshot) const;

 protected:
  /// What the batch before left, to be read and then overwritten. Zeros in the first batch.
  Matrix carried(OpContext& context, int64_t rows, int64_t cols) const;
  /// Once `carried` has been called for the batch.
  bool isFirstBatch() const { return batches_ == 1; }

 private:
  bool carries_;
  mutable std::optional<DeviceArray<float>> state_;
  mutable std::vector<float> resumed_;  // Until a batch brings it to the device.
  mutable int64_t rows_ = 0;
  mutable int64_t cols_ = 0;
  mutable int64_t batches_ = 0;
};

/// The ops that do carry state, in the graph's order.
std::vector<const CarriedState*> carriedStates(const Graph& graph);

/// Makes the next batch a first one.
void resetCarriedState(const Graph& graph);

}  // namespace paddle
