#include "paddle/ops/dense/Dropout.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"

namespace paddle {
namespace {

/// The mask is not stored. The backward pass regenerates it from the same random keys.
struct DropoutOp : Op {
  DropoutOp(float dropRate, float keptScale, RandomKey ownKey)
      : rate(dropRate), scale(keptScale), key(ownKey) {}

  void forward(OpContext& context) const override {
    mask(context.matrix(0), storeIn(context.newOutput()), context);
  }
  void backward(OpContext& context) const override {
    mask(context.outputGradient(), context.inputGradient(0), context);
  }
  Hoisting hoisting() const override { return Hoisting::kOncePerStep; }

  void mask(const ConstMatrix& x, const OutputView& y, OpContext& context) const {
    context.run(kernel::Dropout{rate, context.rowKeys(context.input(0), key), x, y, scale});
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
