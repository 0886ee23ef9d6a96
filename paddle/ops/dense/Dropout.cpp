#include "paddle/ops/dense/Dropout.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/dense/Vjp.h"

namespace paddle {
namespace {

/// The mask is not stored. The backward pass regenerates it from the same random keys, which
/// are those of the last input's rows.
struct DropoutOp : Op, HasVjp {
  DropoutOp(float dropRate, float keptScale, RandomKey ownKey)
      : rate(dropRate), scale(keptScale), key(ownKey) {}

  void forward(OpContext& context) const override {
    mask(context.matrix(0), storeIn(context.newOutput()), context);
  }
  void backward(OpContext& context) const override {
    mask(context.outputGradient(), context.inputGradient(0), context);
  }
  void vjp(VjpContext& context) const override {
    const Value dy = context.outputGradient();
    context.addGradient(0, emit(*this, {dy, context.input(context.inputCount() - 1)}, dy.type()));
  }
  bool isDifferentiable(int input) const override { return input == 0; }
  Hoisting hoisting() const override { return Hoisting::kOncePerStep; }

  void mask(const ConstMatrix& x, const OutputView& y, OpContext& context) const {
    const RandomKey* keys = context.rowKeys(context.input(context.inputCount() - 1), key);
    context.run(kernel::Dropout{rate, keys, x, y, scale});
  }

  float rate;
  float scale;
  RandomKey key;
};

}  // namespace

Value dropout(Value x, float rate, float scale) {
  return emit(DropoutOp(rate, scale, RandomKey()[x.graph->location.name]), {x}, x.type());
}

}  // namespace paddle
