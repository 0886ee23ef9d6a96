#include "paddle/ops/sequence/CarriedState.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"

namespace paddle {

Matrix CarriedState::carried(OpContext& context, int64_t rows, int64_t cols) const {
  if (batches_ > 0 && rows != rows_) {
    fail(
        "with --prev_batch_state every batch must have the same number of sequences, but this one "
        "has {} and the one before had {}",
        rows, rows_);
  }
  if (!state_) state_.emplace(context.device());
  const Matrix state{state_->reserve(rows * cols), rows, cols};
  if (batches_++ == 0) context.run(kernel::Fill{0, storeIn(state)});
  if (!resumed_.empty()) {
    if (std::ssize(resumed_) != rows * cols) fail("the saved state is not of this layer's size");
    state_->upload(std::exchange(resumed_, {}));
  }
  rows_ = rows;
  cols_ = cols;
  return state;
}

CarriedState::Snapshot CarriedState::snapshot() const {
  if (batches_ == 0) return {};
  if (!resumed_.empty() || !state_) return {rows_, resumed_};
  std::vector<float> values = state_->download();
  values.resize(rows_ * cols_);
  return {rows_, std::move(values)};
}

void CarriedState::resume(Snapshot snapshot) const {
  batches_ = snapshot.rows > 0 ? 1 : 0;
  rows_ = snapshot.rows;
  resumed_ = std::move(snapshot.values);
}

std::vector<const CarriedState*> carriedStates(const Graph& graph) {
  std::vector<const CarriedState*> ops;
  for (const Node& node : graph.nodes) {
    if (const auto* op = node.as<CarriedState>(); op && op->carries()) ops.push_back(op);
  }
  return ops;
}

void resetCarriedState(const Graph& graph) {
  for (const CarriedState* op : carriedStates(graph)) op->reset();
}

}  // namespace paddle
