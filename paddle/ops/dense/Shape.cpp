#include "paddle/ops/dense/Shape.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/ops/dense/BatchedMatmul.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/View.h"
#include "paddle/ops/dense/Vjp.h"

namespace paddle {
namespace {

struct ReshapeOp : ViewOp {
  explicit ReshapeOp(int64_t newWidth) : width(newWidth) {}

  void forward(OpContext& context) const override {
    const ConstMatrix x = context.matrix(0);
    if (x.size() % width != 0) {
      fail("this batch has {} rows of size {}, which do not make whole rows of size {}", x.rows,
           x.cols, width);
    }
    context.outputTensor() = {
        .type = {TensorKind::kDense, width}, .rows = x.size() / width, .values = x.data};
  }

  OpAttributes attributes() const override { return {"reshape"}; }

  int64_t width;
};

struct ReshapeAsOp : ViewOp {
  enum Input { kX, kLike };

  void forward(OpContext& context) const override {
    context.outputTensor() = context.input(kLike);
    context.outputTensor().values = context.input(kX).values;
  }

  OpAttributes attributes() const override { return {"reshape_as"}; }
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

  OpAttributes attributes() const override { return {"transpose"}; }
};

struct BroadcastRowsOp : Op {
  enum Input { kX, kLike };

  void forward(OpContext& context) const override {
    ConstMatrix x = context.matrix(kX);
    const Tensor& like = context.input(x.rows == 1 ? kLike : kX);
    if (x.rows == 1) x = {x.data, like.rows, x.cols, /*stride=*/0};
    const Matrix y = context.newOutput(0, x.rows, x.cols, like.sequences);
    context.outputTensor().type.level = like.type.level;
    context.run(kernel::Unary{.x = x, .y = storeIn(y)});
  }

  void backward(OpContext& context) const override {
    const OutputView dx = context.inputGradient(kX);
    if (dx.rows == 1) return context.run(kernel::ColumnSums{context.outputGradient(), dx});
    context.run(kernel::Unary{.x = context.outputGradient(), .y = dx});
  }
  bool isDifferentiable(int input) const override { return input == kX; }
  OpAttributes attributes() const override { return {"broadcast_rows"}; }
};

struct ConcatOp : RowWiseOp, HasVjp {
  void forward(OpContext& context) const override {
    const Matrix y = context.newOutput();
    for (int i = 0; i < context.inputCount(); ++i) {
      context.run(kernel::Unary{.x = context.matrix(i), .y = storeIn(y.columnRange(columns[i]))});
    }
  }

  void backward(OpContext& context) const override {
    const Matrix dy = context.outputGradient();
    for (int i = 0; i < context.inputCount(); ++i) {
      if (!context.needsGradient(i)) continue;
      context.run(kernel::Unary{.x = dy.columnRange(columns[i]), .y = context.inputGradient(i)});
    }
  }

  void vjp(VjpContext& context) const override {
    for (int i = 0; i < context.inputCount(); ++i) {
      if (context.needsGradient(i))
        context.addGradient(i, sliceColumns(context.outputGradient(), columns[i]));
    }
  }

  OpAttributes attributes() const override { return {"concat"}; }

  std::vector<Range> columns;
};

struct SliceColumnsOp : RowWiseOp, HasVjp {
  explicit SliceColumnsOp(Range chosen) : range(chosen) {}

  void forward(OpContext& context) const override {
    context.run(kernel::Unary{.x = context.matrix(0).columnRange(range),
                              .y = storeIn(context.newOutput())});
  }

  void backward(OpContext& context) const override {
    const OutputView dx = context.inputGradient(0);
    if (!dx.accumulates) context.run(kernel::Fill{0, dx});
    context.run(kernel::Unary{.x = context.outputGradient(), .y = dx.columnRange(range)});
  }

  void vjp(VjpContext& context) const override {
    const Value dy = context.outputGradient();
    const int64_t after = context.input(0).width() - range.end;
    std::vector<Value> parts{dy};
    if (range.begin > 0) parts.insert(parts.begin(), fullLike(dy, range.begin, 0));
    if (after > 0) parts.push_back(fullLike(dy, after, 0));
    context.addGradient(0, concat(parts));
  }

  OpAttributes attributes() const override {
    return {"slice_columns", {{"begin", range.begin}, {"end", range.end}}};
  }

  Range range;
};

}  // namespace

Value concat(const std::vector<Value>& parts) {
  ConcatOp op;
  int64_t width = 0;
  for (const Value& part : parts) {
    op.columns.push_back({width, width + part.width()});
    width += part.width();
  }
  return emit(op, parts, parts[0].type().dense(width));
}

Value sliceColumns(Value x, Range range) {
  return emit(SliceColumnsOp(range), {x}, x.type().dense(range.size()));
}

Value tile(Value x, int64_t times) {
  return times == 1 ? x : outerProduct(fullLike(x, times, 1), x);
}

Value repeatInterleave(Value x, int64_t times) {
  return times == 1 ? x : outerProduct(x, fullLike(x, times, 1));
}

Value reshape(Value x, int64_t width) {
  return emit(ReshapeOp(width), {x}, {TensorKind::kDense, width});
}

Value reshapeAs(Value x, Value like) { return emit(ReshapeAsOp{}, {x, like}, like.type()); }

Value transpose(Value x, int64_t declaredWidth) {
  return emit(TransposeOp(declaredWidth), {x}, {TensorKind::kDense, kVariableWidth});
}

Value broadcastRows(Value x, Value like) { return emit(BroadcastRowsOp{}, {x, like}, x.type()); }

// Walks back along first inputs, from which all other ops inherit a variable width.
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
