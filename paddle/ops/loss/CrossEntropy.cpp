#include "paddle/ops/loss/CrossEntropy.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Softmax.h"

namespace paddle {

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

}  // namespace paddle
