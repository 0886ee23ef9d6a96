#include "paddle/ops/dense/Dropout.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"

namespace paddle {
namespace {

/// The mask is not stored. The backward pass regenerates it from the same random keys.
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

Value dropout(Value x, float rate) {
  return emit(DropoutOp(rate, RandomKey()[x.graph->location.name]), {x}, x.type());
}

}  // namespace paddle
