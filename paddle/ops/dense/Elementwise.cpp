#include "paddle/ops/dense/Elementwise.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/ops/dense/Derivatives.h"
#include "paddle/ops/dense/Reductions.h"

namespace paddle {
namespace {

/// a ∘ b, where b may be broadcast along rows, columns or both.
struct MultiplyOp : RowWiseOp, HasVjp {
  enum class Operands { kAFirst, kBFirst, kBroadcastRow };

  explicit MultiplyOp(Operands operands)
      : inputA(operands == Operands::kBFirst ? 1 : 0),
        inputB(1 - inputA),
        broadcastsRow(operands == Operands::kBroadcastRow) {}

  void forward(OpContext& context) const override {
    const ConstMatrix a = context.matrix(inputA);
    const ConstMatrix b = context.matrix(inputB);
    if (b.cols != 1) checkSameWidth(a.cols, b.cols);
    const Matrix y = broadcastsRow
                         ? context.newOutput(0, a.rows, a.cols, context.input(0).sequences)
                         : context.newOutput();
    context.run(kernel::Multiply{a, b, storeIn(y)});
  }

  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    const ConstMatrix a = context.matrix(inputA);
    if (context.needsGradient(inputA))
      context.run(kernel::Multiply{dy, context.matrix(inputB), context.inputGradient(inputA)});
    if (!context.needsGradient(inputB)) return;

    // db is dy ∘ a, summed over the axes along which b was broadcast.
    const OutputView db = context.inputGradient(inputB);
    const OutputView eachRow = db.rows == dy.rows ? db : storeIn(context.scratch(dy.rows, db.cols));
    if (db.cols == dy.cols) {
      context.run(kernel::Multiply{dy, a, eachRow});
    } else {
      context.run(kernel::RowSums{dy, a, eachRow});
    }
    if (db.rows != dy.rows) context.run(kernel::ColumnSums{eachRow, db});
  }

  void vjp(VjpContext& context) const override {
    const Value dy = context.outputGradient();
    const Value b = context.input(inputB);
    if (context.needsGradient(inputA))
      context.addGradient(inputA, broadcastsRow ? scaleColumns(dy, b) : dy * b);
    if (!context.needsGradient(inputB)) return;
    if (broadcastsRow) context.refuse();
    const Value products = dy * context.input(inputA);
    context.addGradient(inputB, b.width() == dy.width() ? products : rowSum(products));
  }

  OpAttributes attributes() const override { return {"multiply"}; }

  int inputA;
  int inputB;
  bool broadcastsRow;
};

struct PowRowsOp : RowWiseOp {
  enum Input { kExponents, kX };

  void forward(OpContext& context) const override {
    context.run(
        kernel::Power{context.input(kExponents).values, context.matrix(kX), context.newOutput()});
  }

  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    const auto derivativeBy = [&](Input input) {
      const Matrix derivative = context.scratch(dy.rows, dy.cols);
      context.run(kernel::PowerDerivative{context.input(kExponents).values, context.matrix(kX),
                                          input == kExponents, derivative});
      return derivative;
    };
    if (context.needsGradient(kExponents))
      context.run(kernel::RowSums{dy, derivativeBy(kExponents), context.inputGradient(kExponents)});
    if (context.needsGradient(kX))
      context.run(kernel::Multiply{dy, derivativeBy(kX), context.inputGradient(kX)});
  }

  OpAttributes attributes() const override { return {"pow_rows"}; }
};

struct FullLikeOp : RowWiseOp, ZeroVjp {
  explicit FullLikeOp(float value) : number(value) {}

  void forward(OpContext& context) const override {
    context.run(kernel::Fill{number, storeIn(context.newOutput())});
  }
  bool isDifferentiable(int /*input*/) const override { return false; }
  OpAttributes attributes() const override { return {"full_like", {{"number", number}}}; }

  float number;
};

struct GreaterThanOp : RowWiseOp, ZeroVjp {
  GreaterThanOp(float limit, bool inclusive) : threshold(limit), orEqual(inclusive) {}

  void forward(OpContext& context) const override {
    context.run(kernel::Threshold{context.matrix(0), threshold, orEqual, context.newOutput()});
  }
  bool isDifferentiable(int /*input*/) const override { return false; }
  OpAttributes attributes() const override {
    return {"greater_than", {{"threshold", threshold}, {"or_equal", orEqual}}};
  }

  float threshold;
  bool orEqual;
};

}  // namespace

Value map(const Function& function, Value x) {
  return isIdentity(function) ? x : emit(MapOp(function), {x}, x.type());
}

void MapOp::forward(OpContext& context) const {
  context.run(kernel::Unary{
      .function = function, .x = context.matrix(0), .y = storeIn(context.newOutput())});
}

void MapOp::backward(OpContext& context) const {
  context.run(kernel::UnaryGradient{.function = function,
                                    .x = context.matrix(0),
                                    .y = context.output(),
                                    .dy = context.outputGradient(),
                                    .dx = context.inputGradient(0)});
}

void MapOp::vjp(VjpContext& context) const {
  const Value dy = context.outputGradient();
  if (const auto* line = std::get_if<fn::Linear>(&function))
    return context.addGradient(0, line->slope == 1 ? dy : map(fn::Linear{line->slope}, dy));
  context.addGradient(0, dy * derivativeOf(function, context.input(0), context.output()));
}

bool MapOp::hasInexactGradient(OpContext& context) const {
  const auto isClamped = [&]<class F>(F) {
    if constexpr (requires { F::kHigh; }) {
      return std::ranges::any_of(context.inputOnHost(0).values,
                                 [](float x) { return x < F::kLow || x > F::kHigh; });
    }
    return false;
  };
  return std::visit(isClamped, function);
}

Value operator*(Value a, Value b) {
  return emit(MultiplyOp(MultiplyOp::Operands::kAFirst), {a, b}, a.type());
}

Value scaleRows(Value scales, Value x) {
  return emit(MultiplyOp(MultiplyOp::Operands::kBFirst), {scales, x},
              scales.type().dense(x.width()));
}

Value scaleColumns(Value x, Value scales) {
  return emit(MultiplyOp(MultiplyOp::Operands::kBroadcastRow), {x, scales}, x.type());
}

Value powRows(Value exponents, Value x) {
  return emit(PowRowsOp{}, {exponents, x}, exponents.type().dense(x.width()));
}

Value fullLike(Value like, int64_t width, float number) {
  return emit(FullLikeOp(number), {like}, like.type().dense(width));
}

Value greaterThan(Value x, float threshold, bool orEqual) {
  return emit(GreaterThanOp(threshold, orEqual), {x}, x.type());
}

}  // namespace paddle
