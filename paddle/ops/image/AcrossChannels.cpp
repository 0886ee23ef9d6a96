#include "paddle/ops/image/AcrossChannels.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/AcrossChannels.h"
#include "paddle/ops/dense/Columns.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/Rescaling.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/image/Nhwc.h"

namespace paddle {
namespace {

struct ResponseNormOp : RowWiseOp {
  ResponseNormOp(int64_t count, const LrnSettings& own) : channels(count), norm(own) {}

  void forward(OpContext& context) const override {
    context.run(kernel::Lrn{norm, byCell(context.matrix(0), channels),
                            byCell(context.newOutput(), channels)});
  }

  void backward(OpContext& context) const override {
    context.run(kernel::LrnGradient{
        norm, byCell(context.matrix(0), channels), byCell(context.output(), channels),
        byCell(context.outputGradient(), channels), byCell(context.inputGradient(0), channels)});
  }

  OpAttributes attributes() const override {
    return {"normalize_responses",
            {{"channels", channels},
             {"size", norm.size},
             {"scale", norm.scale},
             {"power", norm.power}}};
  }

  int64_t channels;
  LrnSettings norm;
};

struct MaxOutOp : RowWiseOp {
  explicit MaxOutOp(int64_t count) : groups(count) {}

  void forward(OpContext& context) const override {
    context.run(kernel::Maxout{groups, context.matrix(0), context.newOutput()});
  }

  void backward(OpContext& context) const override {
    context.run(kernel::MaxoutGradient{groups, context.matrix(0), context.outputGradient(),
                                       context.inputGradient(0)});
  }

  OpAttributes attributes() const override { return {"max_out", {{"groups", groups}}}; }

  int64_t groups;
};

}  // namespace

Value lrn(Value x, int64_t channels, const LrnSettings& norm) {
  const Value y = emit(ResponseNormOp(channels, norm), {toNhwc(x, channels)}, x.type());
  return toNchw(y, channels);
}

Value normalizeEachCell(Value x, int64_t channels, Value scales, float epsilon) {
  const Value images = toNhwc(x, channels);
  const Value raw = withRowsOf(channels, images);
  const Value cells = rescaled(raw, normScales(raw, 1, Rescale::kLargeOnly));
  const Value squares = map(fn::Linear{1, epsilon}, sumEachRow(map(fn::Square{}, cells)));
  const Value unit = cells * map(fn::Reciprocal{}, map(fn::Sqrt{}, squares));
  const Value y = scaleColumns(unit, transposed(scales, channels));
  return toNchw(shapedLike(images, y), channels);
}

Value maxout(Value x, int64_t channels, int64_t groups) {
  const Type type = x.type().dense(x.width() / groups);
  return toNchw(emit(MaxOutOp(groups), {toNhwc(x, channels)}, type), channels / groups);
}

}  // namespace paddle
