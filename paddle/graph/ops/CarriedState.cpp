#include "paddle/graph/ops/CarriedState.h"

#include "paddle/graph/OpContext.h"
#include "paddle/math/kernels/Elementwise.h"

namespace paddle {

Matrix CarriesState::carried(OpContext& context, int64_t rows, int64_t cols) const {
  if (batches_ > 0 && rows != rows_) {
    fail(
        "with --prev_batch_state every batch must have the same number of sequences, but this one "
        "has {} and the one before had {}",
        rows, rows_);
  }
  if (!state_) state_.emplace(context.device());
  const Matrix state{state_->reserve(rows * cols), rows, cols};
  if (batches_++ == 0) context.run(kernel::Fill{0, storeIn(state)});
  rows_ = rows;
  return state;
}

void forgetCarriedState(const Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (const auto* op = node.as<CarriesState>()) op->forget();
  }
}

}  // namespace paddle
