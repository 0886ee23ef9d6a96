#include "paddle/ops/dense/Reductions.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/dense/Vjp.h"

namespace paddle {
namespace {

struct RowSumOp : RowWiseOp, HasVjp {
  void forward(OpContext& context) const override {
    context.run(kernel::RowSums{.x = context.matrix(0), .y = storeIn(context.newOutput())});
  }

  void backward(OpContext& context) const override {
    context.run(
        kernel::BroadcastColumn{.x = context.outputGradient(), .y = context.inputGradient(0)});
  }

  void vjp(VjpContext& context) const override {
    const Value dy = context.outputGradient();
    context.addGradient(0, fullLike(dy, context.input(0).width(), 1) * dy);
  }

  OpAttributes attributes() const override { return {"row_sum"}; }
};

struct ArgmaxOp : RowWiseOp {
  void forward(OpContext& context) const override {
    context.run(kernel::Argmax{context.matrix(0), context.newIdOutput()});
  }

  OpAttributes attributes() const override { return {"argmax"}; }
};

struct MultinomialOp : Op {
  explicit MultinomialOp(RandomKey ownKey) : key(ownKey) {}

  void forward(OpContext& context) const override {
    context.run(kernel::Multinomial{context.rowKeys(context.input(0), key), context.matrix(0),
                                    context.newIdOutput()});
  }

  RandomKey key;
};

TensorType indexTypeOf(Value x) { return {TensorKind::kId, declaredWidth(x), x.type().level}; }

}  // namespace

Value rowSum(Value x) { return emit(RowSumOp{}, {x}, x.type().dense(1)); }

Value argmax(Value x) { return emit(ArgmaxOp{}, {x}, indexTypeOf(x)); }

Value multinomial(Value x) {
  return emit(MultinomialOp(RandomKey()[x.graph->location.name]), {x}, indexTypeOf(x));
}

}  // namespace paddle
