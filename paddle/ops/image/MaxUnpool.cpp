#include "paddle/ops/image/MaxUnpool.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Pooling.h"
#include "paddle/ops/dense/Checks.h"
#include "paddle/ops/image/Nhwc.h"

namespace paddle {
namespace {

struct MaxUnpoolOp : RowWiseOp {
  enum Input { kX, kIndices };

  explicit MaxUnpoolOp(const PoolingShape& own) : shape(own) {}

  void forward(OpContext& context) const override {
    context.run(kernel::MaxUnpool{shape, context.matrix(kIndices), context.matrix(kX),
                                  storeIn(context.newOutput())});
  }
  void backward(OpContext& context) const override {
    context.run(kernel::MaxUnpoolGradient{shape, context.matrix(kIndices), context.outputGradient(),
                                          context.inputGradient(kX)});
  }
  bool isDifferentiable(int input) const override { return input == kX; }

  PoolingShape shape;
};

}  // namespace

Value maxUnpool(Value x, Value indices, const PoolingShape& shape, int64_t pixels) {
  requireSameRows({x, indices});
  const int64_t channels = shape.channels;
  const Value y = emit(MaxUnpoolOp(shape), {toNhwc(x, channels), toNhwc(indices, channels)},
                       x.type().dense(pixels * channels));
  return toNchw(y, channels);
}

}  // namespace paddle
