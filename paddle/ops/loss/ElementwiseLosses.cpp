#include "paddle/ops/loss/ElementwiseLosses.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"

namespace paddle {
namespace {

/// Clamps to the range of SoftRelu, with a straight-through gradient.
struct ClampLogitOp : Op {
  static constexpr fn::Clamp kClamp{.low = fn::SoftRelu::kLow, .high = fn::SoftRelu::kHigh};

  void forward(OpContext& context) const override {
    context.run(kernel::Unary{
        .function = kClamp, .x = context.matrix(0), .y = storeIn(context.newOutput())});
  }
  void backward(OpContext& context) const override {
    context.run(kernel::Unary{.x = context.outputGradient(), .y = context.inputGradient(0)});
  }
  bool hasInexactGradient(OpContext& context) const override {
    return std::ranges::any_of(context.inputOnHost(0).values,
                               [](float z) { return z < kClamp.low || z > kClamp.high; });
  }
};

}  // namespace

Value huberLoss(Value d, float delta) {
  const Value inner = map(fn::Clamp{.low = -delta, .high = delta}, d);
  return inner * (d - map(fn::Linear{0.5}, inner));
}

Value logisticLoss(Value z, Value y) {
  const Value clamped = emit(ClampLogitOp{}, {z}, z.type());
  const Value softplus = map(fn::SoftRelu{}, clamped);
  return softplus - clamped * y;
}

}  // namespace paddle
