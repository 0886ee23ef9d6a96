#include "paddle/ops/dense/Elementwise.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Products.h"
#include "paddle/kernels/Reductions.h"

namespace paddle {
namespace {

/// a ∘ b, where b may be a single row, a single column or both.
struct MultiplyOp : RowWiseOp {
  enum class Form { kAFirst, kBFirst, kSharedRow };

  explicit MultiplyOp(Form form)
      : inputA(form == Form::kBFirst ? 1 : 0),
        inputB(1 - inputA),
        sharesRow(form == Form::kSharedRow) {}

  void forward(OpContext& context) const override {
    const ConstMatrix a = context.matrix(inputA);
    const ConstMatrix b = context.matrix(inputB);
    if (b.cols != 1) checkSameWidth(a.cols, b.cols);
    const Matrix y = sharesRow ? context.newOutput(0, a.rows, a.cols, context.input(0).sequences)
                               : context.newOutput();
    context.run(kernel::Multiply{a, b, storeIn(y)});
  }

  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    const ConstMatrix a = context.matrix(inputA);
    if (context.wantsGradient(inputA))
      context.run(kernel::Multiply{dy, context.matrix(inputB), context.inputGradient(inputA)});
    if (!context.wantsGradient(inputB)) return;

    // dy ∘ a, summed along whichever sides b was repeated.
    const OutputView db = context.inputGradient(inputB);
    const OutputView eachRow = db.rows == dy.rows ? db : storeIn(context.scratch(dy.rows, db.cols));
    if (db.cols == dy.cols) {
      context.run(kernel::Multiply{dy, a, eachRow});
    } else {
      context.run(kernel::SumEachRow{dy, a, eachRow});
    }
    if (db.rows != dy.rows) context.run(kernel::SumEachColumn{eachRow, db});
  }

  OpAttributes attributes() const override { return {"multiply"}; }

  int inputA;
  int inputB;
  bool sharesRow;
};

struct RaiseRowsOp : RowWiseOp {
  enum Input { kExponents, kX };

  void forward(OpContext& context) const override {
    context.run(
        kernel::Power{context.input(kExponents).values, context.matrix(kX), context.newOutput()});
  }

  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    const auto slopeBy = [&](Input input) {
      const Matrix slope = context.scratch(dy.rows, dy.cols);
      context.run(kernel::PowerSlope{context.input(kExponents).values, context.matrix(kX),
                                     input == kExponents, slope});
      return slope;
    };
    if (context.wantsGradient(kExponents))
      context.run(kernel::SumEachRow{dy, slopeBy(kExponents), context.inputGradient(kExponents)});
    if (context.wantsGradient(kX))
      context.run(kernel::Multiply{dy, slopeBy(kX), context.inputGradient(kX)});
  }

  OpAttributes attributes() const override { return {"raise_rows"}; }
};

struct FilledOp : RowWiseOp {
  explicit FilledOp(float value) : number(value) {}

  void forward(OpContext& context) const override {
    context.run(kernel::Fill{number, storeIn(context.newOutput())});
  }
  bool passesGradientTo(int /*input*/) const override { return false; }
  OpAttributes attributes() const override { return {"filled", {{"number", number}}}; }

  float number;
};

struct ToDenseOp : RowWiseOp {
  explicit ToDenseOp(bool ones) : onesOnly(ones) {}

  void forward(OpContext& context) const override {
    const Matrix y = context.newOutput();
    context.run(kernel::Fill{0, storeIn(y)});
    context.run(kernel::ToDense{context.input(0).sparse(), onesOnly, y});
  }

  OpAttributes attributes() const override {
    return onesOnly ? OpAttributes{} : OpAttributes{"to_dense"};
  }

  bool onesOnly;
};

/// The mask is never stored: the backward pass draws it again.
struct DropoutOp : Op {
  DropoutOp(float dropRate, RandomKey ownKey) : rate(dropRate), key(ownKey) {}

  void forward(OpContext& context) const override {
    mask(context.matrix(0), storeIn(context.newOutput()), context);
  }
  void backward(OpContext& context) const override {
    mask(context.outputGradient(), context.inputGradient(0), context);
  }
  Hoisting hoisting() const override { return Hoisting::kOncePerStep; }

  void mask(const ConstMatrix& x, const OutputView& y, OpContext& context) const {
    context.run(kernel::Dropout{rate, context.rowKeys(context.input(0), key), x, y});
  }

  float rate;
  RandomKey key;
};

}  // namespace

Value map(const Function& function, Value x) {
  return isIdentity(function) ? x : emit(MapOp(function), {x}, x.type());
}

void MapOp::forward(OpContext& context) const {
  context.run(
      kernel::Map{.function = function, .x = context.matrix(0), .y = storeIn(context.newOutput())});
}

void MapOp::backward(OpContext& context) const {
  context.run(kernel::MapGradient{.function = function,
                                  .x = context.matrix(0),
                                  .y = context.output(),
                                  .dy = context.outputGradient(),
                                  .dx = context.inputGradient(0)});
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
  return emit(MultiplyOp(MultiplyOp::Form::kAFirst), {a, b}, a.type());
}

Value scaleRows(Value scales, Value x) {
  return emit(MultiplyOp(MultiplyOp::Form::kBFirst), {scales, x}, scales.type().dense(x.width()));
}

Value scaleColumns(Value x, Value scales) {
  return emit(MultiplyOp(MultiplyOp::Form::kSharedRow), {x, scales}, x.type());
}

Value raiseRows(Value exponents, Value x) {
  return emit(RaiseRowsOp{}, {exponents, x}, exponents.type().dense(x.width()));
}

Value filled(Value like, int64_t width, float number) {
  return emit(FilledOp(number), {like}, like.type().dense(width));
}

Value toDense(Value x, int64_t width, bool onesOnly) {
  return emit(ToDenseOp(onesOnly), {x}, x.type().dense(width));
}

Value dropout(Value x, float rate) {
  return emit(DropoutOp(rate, RandomKey()[x.graph->location.name]), {x}, x.type());
}

}  // namespace paddle
