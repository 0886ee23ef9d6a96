#include "paddle/ops/image/Maxout.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Maxout.h"
#include "paddle/ops/image/Nhwc.h"

namespace paddle {
namespace {

struct MaxoutOp : RowWiseOp {
  explicit MaxoutOp(int64_t count) : groups(count) {}

  void forward(OpContext& context) const override {
    context.run(kernel::Maxout{groups, context.matrix(0), context.newOutput()});
  }

  void backward(OpContext& context) const override {
    context.run(kernel::MaxoutGradient{groups, context.matrix(0), context.outputGradient(),
                                       context.inputGradient(0)});
  }

  OpAttributes attributes() const override { return {"maxout", {{"groups", groups}}}; }

  int64_t groups;
};

}  // namespace

Value maxout(Value x, int64_t channels, int64_t groups) {
  const TensorType type = x.type().dense(x.width() / groups);
  return toNchw(emit(MaxoutOp(groups), {toNhwc(x, channels)}, type), channels / groups);
}

}  // namespace paddle
