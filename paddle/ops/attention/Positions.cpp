#include "paddle/ops/attention/Positions.h"

#include <numeric>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"

namespace paddle {
namespace {

struct PositionsOp : Op {
  PositionsOp(int32_t firstId, int32_t idLimit) : first(firstId), limit(idLimit) {}

  void forward(OpContext& context) const override {
    std::vector<int32_t> ids = positionsOfRows(context.input(0));
    if (const int32_t longest = ids.empty() ? 0 : std::ranges::max(ids) + 1;
        longest > limit - first)
      fail("a sequence has {} steps, and its max_length allows {}", longest, limit - first);
    for (int32_t& id : ids) id += first;
    context.run(kernel::GatherIds{
        .ids = context.onDevice(ids), .count = std::ssize(ids), .y = context.newIdOutput()});
  }

  bool isDifferentiable(int /*input*/) const override { return false; }
  OpAttributes attributes() const override {
    return {"positions", {{"first", first}, {"limit", limit}}};
  }

  int32_t first;
  int32_t limit;
};

}  // namespace

std::vector<int32_t> positionsOfRows(const Tensor& x) {
  const std::vector<int32_t>& starts = x.sequences->innermost(x.type.level);
  std::vector<int32_t> result(x.rows);
  for (size_t i = 1; i < starts.size(); ++i)
    std::iota(result.begin() + starts[i - 1], result.begin() + starts[i], 0);
  return result;
}

Value positions(Value x, int32_t first, int32_t limit) {
  return emit(PositionsOp(first, limit), {x}, {TensorKind::kId, limit, x.type().level});
}

}  // namespace paddle
