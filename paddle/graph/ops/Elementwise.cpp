#include "paddle/graph/ops/Elementwise.h"

#include "paddle/graph/OpContext.h"
#include "paddle/math/kernels/Elementwise.h"
#include "paddle/math/kernels/Products.h"
#include "paddle/math/kernels/Reductions.h"

namespace paddle {
namespace {

struct MultiplyOp : Op {
  enum Input { kA, kB };

  void forward(OpContext& context) const override {
    context.run(
        kernel::Multiply{context.matrix(kA), context.matrix(kB), storeIn(context.newOutput())});
  }

  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    const ConstMatrix a = context.matrix(kA);
    if (context.wantsGradient(kA))
      context.run(kernel::Multiply{dy, context.matrix(kB), context.inputGradient(kA)});
    if (!context.wantsGradient(kB)) return;

    // dy ∘ a, summed along whichever sides b was repeated.
    const Sink db = context.inputGradient(kB);
    const Sink eachRow = db.rows == dy.rows ? db : storeIn(context.scratch(dy.rows, db.cols));
    if (db.cols == dy.cols) {
      context.run(kernel::Multiply{dy, a, eachRow});
    } else {
      context.run(kernel::SumEachRow{dy, a, eachRow});
    }
    if (db.rows != dy.rows) context.run(kernel::SumEachColumn{eachRow, db});
  }
};

struct ToDenseOp : Op {
  explicit ToDenseOp(bool ones) : onesOnly(ones) {}

  void forward(OpContext& context) const override {
    const Matrix y = context.newOutput();
    context.run(kernel::Fill{0, storeIn(y)});
    context.run(kernel::ToDense{context.input(0).sparse(), onesOnly, y});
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

  void mask(const ConstMatrix& x, const Sink& y, OpContext& context) const {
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

bool MapOp::departsFromDerivative(OpContext& context) const {
  const auto isClamped = [&]<class F>(F) {
    if constexpr (requires { F::kHigh; }) {
      return std::ranges::any_of(context.inputOnHost(0).values,
                                 [](float x) { return x < F::kLow || x > F::kHigh; });
    }
    return false;
  };
  return std::visit(isClamped, function);
}

Value operator*(Value a, Value b) { return emit(MultiplyOp{}, {a, b}, a.type()); }

Value toDense(Value x, int64_t width, bool onesOnly) {
  return emit(ToDenseOp(onesOnly), {x}, x.type().dense(width));
}

Value dropout(Value x, float rate) {
  return emit(DropoutOp(rate, RandomKey()[x.graph->origin.name]), {x}, x.type());
}

}  // namespace paddle
