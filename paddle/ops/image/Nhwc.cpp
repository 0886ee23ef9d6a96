#include "paddle/ops/image/Nhwc.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Convolution.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Nhwc.h"
#include "paddle/kernels/Reductions.h"

namespace paddle {
namespace {

Value convertLayout(Value x, int64_t channels, bool targetIsNhwc) {
  const bool layoutsAgree = channels == 1 || channels == x.width();
  return layoutsAgree ? x : emit(ConvertLayoutOp(channels, targetIsNhwc), {x}, x.type());
}

}  // namespace

Value toNhwc(Value x, int64_t channels) { return convertLayout(x, channels, true); }

Value toNchw(Value x, int64_t channels) { return convertLayout(x, channels, false); }

void ConvertLayoutOp::forward(OpContext& context) const {
  const ConstMatrix x = context.matrix(0);
  context.run(kernel::BatchedTranspose{x, isToNhwc ? channels : x.cols / channels,
                                       storeIn(context.newOutput())});
}

void ConvertLayoutOp::backward(OpContext& context) const {
  const ConstMatrix dy = context.outputGradient();
  context.run(kernel::BatchedTranspose{dy, isToNhwc ? dy.cols / channels : channels,
                                       context.inputGradient(0)});
}

void ConvertLayoutOp::vjp(VjpContext& context) const {
  context.addGradient(0, convertLayout(context.outputGradient(), channels, !isToNhwc));
}

Value addChannelBias(Value x, Value bias, int64_t channels) {
  const Value y = emit(ChannelBiasOp(channels), {toNhwc(x, channels), bias}, x.type());
  return toNchw(y, channels);
}

void ChannelBiasOp::forward(OpContext& context) const {
  context.run(kernel::Unary{.x = asPixelRows(context.matrix(kX), channels),
                            .bias = context.input(kBias).values,
                            .y = storeIn(asPixelRows(context.newOutput(), channels))});
}

void ChannelBiasOp::backward(OpContext& context) const {
  const ConstMatrix dy = context.outputGradient();
  if (context.needsGradient(kX))
    context.run(kernel::Unary{.x = dy, .y = context.inputGradient(kX)});
  if (context.needsGradient(kBias)) writeChannelBiasGradient(dy, kBias, context);
}

// Sums over the images first and then over the pixels, since a single sum into a few channels would
// leave most of a GPU idle.
void writeChannelBiasGradient(const ConstMatrix& dy, int bias, OpContext& context) {
  const OutputView dBias = context.inputGradient(bias);
  const Matrix image = context.scratch(1, dy.cols);
  context.run(kernel::ColumnSums{dy, storeIn(image)});
  context.run(kernel::ColumnSums{asPixelRows(image, dBias.size()),
                                 {{dBias.data, 1, dBias.size()}, dBias.accumulates}});
}

}  // namespace paddle
