#include "paddle/ops/image/Lrn.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Lrn.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/Reductions.h"
#include "paddle/ops/dense/Rescaling.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/image/Nhwc.h"

namespace paddle {
namespace {

struct LrnOp : RowWiseOp {
  LrnOp(int64_t count, const LrnSettings& own) : channels(count), norm(own) {}

  void forward(OpContext& context) const override {
    context.run(kernel::Lrn{norm, asPixelRows(context.matrix(0), channels),
                            asPixelRows(context.newOutput(), channels)});
  }

  void backward(OpContext& context) const override {
    context.run(kernel::LrnGradient{norm, asPixelRows(context.matrix(0), channels),
                                    asPixelRows(context.output(), channels),
                                    asPixelRows(context.outputGradient(), channels),
                                    asPixelRows(context.inputGradient(0), channels)});
  }

  OpAttributes attributes() const override {
    return {"lrn",
            {{"channels", channels},
             {"size", norm.size},
             {"scale", norm.scale},
             {"power", norm.power}}};
  }

  int64_t channels;
  LrnSettings norm;
};

}  // namespace

Value lrn(Value x, int64_t channels, const LrnSettings& norm) {
  const Value y = emit(LrnOp(channels, norm), {toNhwc(x, channels)}, x.type());
  return toNchw(y, channels);
}

Value l2NormalizeChannels(Value x, int64_t channels, Value scales, float epsilon) {
  const Value images = toNhwc(x, channels);
  const Value raw = reshape(images, channels);
  const Value pixels = rescale(raw, normScales(raw, 1, Rescale::kLargeOnly));
  const Value squares = map(fn::Linear{1, epsilon}, rowSum(map(fn::Square{}, pixels)));
  const Value unit = pixels * map(fn::Reciprocal{}, map(fn::Sqrt{}, squares));
  const Value y = scaleColumns(unit, transpose(scales, channels));
  return toNchw(reshapeAs(y, images), channels);
}

}  // namespace paddle
