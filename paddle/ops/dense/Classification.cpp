#include "paddle/ops/dense/Classification.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Classification.h"

namespace paddle {
namespace {

kernel::Segments innermostSequences(OpContext& context) {
  const Tensor& x = context.input(0);
  const std::vector<int32_t>& starts = x.sequences->innermost(x.type.level);
  return {std::ssize(starts) - 1, context.onDevice(starts)};
}

struct OpWithoutGradient : Op {
  bool passesGradientTo(int /*input*/) const override { return false; }
};

struct ExceedsOp : OpWithoutGradient {
  ExceedsOp(float limit, bool inclusive) : threshold(limit), orEqual(inclusive) {}

  void forward(OpContext& context) const override {
    context.run(kernel::Exceeds{context.matrix(0), threshold, orEqual, context.newOutput()});
  }

  float threshold;
  bool orEqual;
};

struct IdsAsNumbersOp : OpWithoutGradient {
  void forward(OpContext& context) const override {
    context.run(kernel::IdsAsNumbers{context.input(0).ids, context.newOutput()});
  }
};

struct MissesTopKOp : OpWithoutGradient {
  explicit MissesTopKOp(int k) : topK(k) {}

  void forward(OpContext& context) const override {
    context.run(kernel::MissesTopK{context.matrix(0), context.input(1).ids, topK,
                                   context.newOutput().data});
  }

  int topK;
};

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

bool SoftmaxOp::hasInexactGradient(OpContext& context) const {
  const ConstMatrix y = context.output();
  const float floor = std::exp(kernel::kLowestLogit) * 1.001F;
  return std::ranges::any_of(toHost(context.device(), y.data, y.size()),
                             [&](float p) { return p <= floor; });
}

Value crossEntropy(Value p, Value labels) {
  return emit(CrossEntropyOp(false), {p, labels}, p.type().dense(1));
}

void CrossEntropyOp::forward(OpContext& context) const {
  context.run(kernel::CrossEntropy{context.matrix(kP), context.input(kLabels).ids,
                                   context.newOutput().data});
}

void CrossEntropyOp::backward(OpContext& context) const {
  context.run(kernel::CrossEntropyGradient{.p = context.matrix(kP),
                                           .labels = context.input(kLabels).ids,
                                           .dCost = context.outputGradient().data,
                                           .throughSoftmax = target == kLogits,
                                           .dx = context.inputGradient(target)});
}

Value exceeds(Value x, float threshold, bool orEqual) {
  return emit(ExceedsOp(threshold, orEqual), {x}, x.type());
}

Value asNumbers(Value x) {
  return x.type().isDense() ? x : emit(IdsAsNumbersOp{}, {x}, x.type().dense(1));
}

Value missesTopK(Value scores, Value labels, int topK) {
  return emit(MissesTopKOp(topK), {scores, labels}, scores.type().dense(1));
}

}  // namespace paddle
