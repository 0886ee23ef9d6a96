#include "paddle/ops/dense/Shape.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Reductions.h"

namespace paddle {
namespace {

struct WithRowsOfOp : ViewOp {
  explicit WithRowsOfOp(int64_t newWidth) : width(newWidth) {}

  void forward(OpContext& context) const override {
    const ConstMatrix x = context.matrix(0);
    if (x.size() % width != 0) {
      fail("this batch has {} rows of size {}, which do not make whole rows of size {}", x.rows,
           x.cols, width);
    }
    context.outputTensor() = {
        .type = {Kind::kDense, width}, .rows = x.size() / width, .values = x.data};
  }

  OpAttributes attributes() const override { return {"with_rows_of"}; }

  int64_t width;
};

struct ShapedLikeOp : ViewOp {
  enum Input { kX, kLike };

  void forward(OpContext& context) const override {
    context.outputTensor() = context.input(kLike);
    context.outputTensor().values = context.input(kX).values;
  }

  OpAttributes attributes() const override { return {"shaped_like"}; }
};

struct TransposeOp : Op, StartsVariableWidth {
  explicit TransposeOp(int64_t declared) : StartsVariableWidth{declared} {}

  void forward(OpContext& context) const override {
    const ConstMatrix x = context.matrix(0);
    if (x.rows == 0) fail("this batch has no rows to transpose");
    context.run(kernel::Transpose{x, storeIn(context.newOutput(0, x.cols, x.rows, nullptr))});
  }

  void backward(OpContext& context) const override {
    context.run(kernel::Transpose{context.outputGradient(), context.inputGradient(0)});
  }

  OpAttributes attributes() const override { return {"transposed"}; }
};

struct RepeatIfSingleOp : Op {
  enum Input { kX, kLike };

  void forward(OpContext& context) const override {
    ConstMatrix x = context.matrix(kX);
    const Tensor& model = context.input(x.rows == 1 ? kLike : kX);
    if (x.rows == 1) x = {x.data, model.rows, x.cols, /*stride=*/0};
    const Matrix y = context.newOutput(0, x.rows, x.cols, model.sequences);
    context.outputTensor().type.level = model.type.level;
    context.run(kernel::Map{.x = x, .y = storeIn(y)});
  }

  void backward(OpContext& context) const override {
    const OutputView dx = context.inputGradient(kX);
    if (dx.rows == 1) return context.run(kernel::SumEachColumn{context.outputGradient(), dx});
    context.run(kernel::Map{.x = context.outputGradient(), .y = dx});
  }
  bool passesGradientTo(int input) const override { return input == kX; }
  OpAttributes attributes() const override { return {"repeated_if_single"}; }
};

}  // namespace

void ViewOp::backward(OpContext& context) const {
  const OutputView dx = context.inputGradient(0);
  context.run(kernel::Map{.x = {context.outputGradient().data, dx.rows, dx.cols}, .y = dx});
}

Value withRowsOf(int64_t width, Value x) {
  return emit(WithRowsOfOp(width), {x}, {Kind::kDense, width});
}

Value shapedLike(Value like, Value x) { return emit(ShapedLikeOp{}, {x, like}, like.type()); }

Value transposed(Value x, int64_t declaredWidth) {
  return emit(TransposeOp(declaredWidth), {x}, {Kind::kDense, kVariableWidth});
}

Value repeatedIfSingle(Value x, Value like) {
  return emit(RepeatIfSingleOp{}, {x, like}, x.type());
}

// Other ops hand on the width of their first input.
int64_t declaredWidth(Value x) {
  const std::vector<Node>& nodes = x.graph->nodes;
  for (auto node = nodes.rbegin(); x.width() == kVariableWidth; ++node) {
    if (std::ranges::count(node->outputs, x.id) == 0) continue;
    if (const auto* start = node->as<StartsVariableWidth>()) return start->declaredWidth;
    x.id = node->inputs[0];
  }
  return x.width();
}

}  // namespace paddle
