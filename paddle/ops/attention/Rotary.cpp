#include "paddle/ops/attention/Rotary.h"

#include <bit>
#include <cmath>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Rotary.h"
#include "paddle/ops/attention/Positions.h"

namespace paddle {
namespace {

struct RotaryOp : Op {
  struct Table : OpState, RotaryTable {
    using RotaryTable::RotaryTable;
  };

  explicit RotaryOp(std::vector<float> given) : frequencies(std::move(given)) {}

  void forward(OpContext& context) const override {
    turn(context.matrix(0), /*back=*/false, storeIn(context.newOutput()), context);
  }
  void backward(OpContext& context) const override {
    turn(context.outputGradient(), /*back=*/true, context.inputGradient(0), context);
  }
  OpAttributes attributes() const override { return {"rotary", {{"frequencies", frequencies}}}; }

  void turn(const ConstMatrix& x, bool back, const OutputView& y, OpContext& context) const {
    const std::vector<int32_t> steps = positionsOfRows(context.input(0));
    if (steps.empty()) return;
    const ConstMatrix table =
        context.state<Table>(frequencies, context.device()).upTo(std::ranges::max(steps) + 1);
    context.run(kernel::Rotary{x, context.onDevice(steps), table, back, y});
  }

  std::vector<float> frequencies;
};

}  // namespace

// The angle is rounded to float32, as it was when the published models were trained.
ConstMatrix RotaryTable::upTo(int64_t positions) {
  const int64_t half = std::ssize(frequencies_);
  if (positions > rows_) {
    const auto rows = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(positions)));
    std::vector<float> values(rows * 2 * half);
    for (int64_t position = 0; position < rows; ++position) {
      for (int64_t i = 0; i < half; ++i) {
        const float angle = static_cast<float>(position) * frequencies_[i];
        values[2 * position * half + i] = std::cos(angle);
        values[(2 * position + 1) * half + i] = std::sin(angle);
      }
    }
    array_.upload(values);
    rows_ = rows;
  }
  return {array_.data(), rows_, 2 * half};
}

Value rotary(Value x, std::vector<float> frequencies) {
  return emit(RotaryOp(std::move(frequencies)), {x}, x.type());
}

}  // namespace paddle
