#include "paddle/ops/dense/Transfer.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"

namespace paddle {
namespace {

void copyBetween(Device& from, const void* source, Device& to, void* target, size_t bytes) {
  if (bytes == 0) return;
  from.isHost() ? to.upload(source, target, bytes) : from.download(source, target, bytes);
}

}  // namespace

void TransferOp::forward(OpContext& context) const {
  const Tensor& x = context.input(0);
  if (x.type.isSparse()) fail("sparse rows that a layer computes cannot move between devices");
  if (x.type.isDense()) {
    const Matrix y = context.newOutput();
    copyBetween(context.otherDevice(), x.values, context.device(), y.data,
                y.size() * sizeof(float));
  } else {
    copyBetween(context.otherDevice(), x.ids, context.device(), context.newIdOutput(),
                x.rows * sizeof(int32_t));
  }
}

void TransferOp::backward(OpContext& context) const {
  const ConstMatrix dy = context.outputGradient();
  const std::vector<float> values = toHost(context.device(), dy.data, dy.size());
  Device& source = context.otherDevice();
  source.run(kernel::Unary{.x = {staged(source, values), dy.rows, dy.cols},
                           .y = context.inputGradient(0)});
}

}  // namespace paddle
