#include "paddle/ops/dense/Columns.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Reductions.h"

namespace paddle {
namespace {

struct ConcatOp : RowWiseOp {
  void forward(OpContext& context) const override {
    const Matrix y = context.newOutput();
    for (int i = 0; i < context.inputCount(); ++i) {
      context.run(kernel::Map{.x = context.matrix(i), .y = storeIn(y.columnRange(columns[i]))});
    }
  }

  void backward(OpContext& context) const override {
    const Matrix dy = context.outputGradient();
    for (int i = 0; i < context.inputCount(); ++i) {
      if (!context.wantsGradient(i)) continue;
      context.run(kernel::Map{.x = dy.columnRange(columns[i]), .y = context.inputGradient(i)});
    }
  }

  OpAttributes attributes() const override { return {"concat"}; }

  std::vector<Range> columns;
};

struct ColumnsOp : RowWiseOp {
  explicit ColumnsOp(Range chosen) : range(chosen) {}

  void forward(OpContext& context) const override {
    context.run(
        kernel::Map{.x = context.matrix(0).columnRange(range), .y = storeIn(context.newOutput())});
  }

  void backward(OpContext& context) const override {
    const OutputView dx = context.inputGradient(0);
    if (!dx.adds) context.run(kernel::Fill{0, dx});
    context.run(kernel::Map{.x = context.outputGradient(), .y = dx.columnRange(range)});
  }

  OpAttributes attributes() const override {
    return {"columns", {{"begin", range.begin}, {"end", range.end}}};
  }

  Range range;
};

struct SumEachRowOp : RowWiseOp {
  void forward(OpContext& context) const override {
    context.run(kernel::SumEachRow{.x = context.matrix(0), .y = storeIn(context.newOutput())});
  }

  void backward(OpContext& context) const override {
    context.run(kernel::RepeatColumn{.x = context.outputGradient(), .y = context.inputGradient(0)});
  }

  OpAttributes attributes() const override { return {"sum_each_row"}; }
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

Value columnsOf(Value x, Range range) {
  return emit(ColumnsOp(range), {x}, x.type().dense(range.size()));
}

Value sumEachRow(Value x) { return emit(SumEachRowOp{}, {x}, x.type().dense(1)); }

}  // namespace paddle
