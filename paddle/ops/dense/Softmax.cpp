#include "paddle/ops/dense/Softmax.h"

#include <algorithm>
#include <cmath>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Softmax.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Reductions.h"

namespace paddle {
namespace {

kernel::Segments innermostSequences(OpContext& context) {
  const Tensor& x = context.input(0);
  const std::vector<int32_t>& starts = x.sequences->innermost(x.type.level);
  return {std::ssize(starts) - 1, context.onDevice(starts)};
}

}  // namespace

Value softmax(Value x) { return emit(SoftmaxOp(false), {x}, x.type()); }

Value sequenceSoftmax(Value x) { return emit(SoftmaxOp(true), {x}, x.type()); }

void SoftmaxOp::forward(OpContext& context) const {
  context.run(
      kernel::Softmax{.x = context.matrix(0),
                      .segments = overSequences ? innermostSequences(context) : kernel::Segments{},
                      .y = context.newOutput()});
}

void SoftmaxOp::backward(OpContext& context) const {
  context.run(kernel::SoftmaxGradient{
      .y = context.output(),
      .dy = context.outputGradient(),
      .segments = overSequences ? innermostSequences(context) : kernel::Segments{},
      .dx = context.inputGradient(0)});
}

void SoftmaxOp::vjp(VjpContext& context) const {
  if (overSequences) context.refuse();
  const Value y = context.output();
  const Value weighted = context.outputGradient() * y;
  context.addGradient(0, weighted - y * rowSum(weighted));
}

bool SoftmaxOp::hasInexactGradient(OpContext& context) const {
  const ConstMatrix y = context.output();
  const float floor = std::exp(kernel::kLowestLogit) * 1.001F;
  return std::ranges::any_of(toHost(context.device(), y.data, y.size()),
                             [&](float p) { return p <= floor; });
}

}  // namespace paddle
