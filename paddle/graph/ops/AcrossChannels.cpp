#include "paddle/graph/ops/AcrossChannels.h"

#include "paddle/graph/OpContext.h"
#include "paddle/graph/ops/ChannelsLast.h"
#include "paddle/graph/ops/Columns.h"
#include "paddle/graph/ops/Elementwise.h"
#include "paddle/graph/ops/Rescaling.h"
#include "paddle/graph/ops/Shape.h"
#include "paddle/math/kernels/AcrossChannels.h"

namespace paddle {
namespace {

struct ResponseNormOp : RowWiseOp {
  ResponseNormOp(int64_t count, const ResponseNorm& own) : channels(count), norm(own) {}

  void forward(OpContext& context) const override {
    context.run(kernel::NormalizeResponse{norm, byCell(context.matrix(0), channels),
                                          byCell(context.newOutput(), channels)});
  }

  void backward(OpContext& context) const override {
    context.run(kernel::NormalizeResponseGradient{
        norm, byCell(context.matrix(0), channels), byCell(context.output(), channels),
        byCell(context.outputGradient(), channels), byCell(context.inputGradient(0), channels)});
  }

  OpForm exportForm() const override {
    return {"normalize_responses",
            {{"channels", channels},
             {"size", norm.size},
             {"scale", norm.scale},
             {"power", norm.power}}};
  }

  int64_t channels;
  ResponseNorm norm;
};

struct MaxOutOp : RowWiseOp {
  explicit MaxOutOp(int64_t count) : groups(count) {}

  void forward(OpContext& context) const override {
    context.run(kernel::MaxOut{groups, context.matrix(0), context.newOutput()});
  }

  void backward(OpContext& context) const override {
    context.run(kernel::MaxOutGradient{groups, context.matrix(0), context.outputGradient(),
                                       context.inputGradient(0)});
  }

  OpForm exportForm() const override { return {"max_out", {{"groups", groups}}}; }

  int64_t groups;
};

}  // namespace

Value normalizeResponses(Value x, int64_t channels, const ResponseNorm& norm) {
  const Value y = emit(ResponseNormOp(channels, norm), {toChannelsLast(x, channels)}, x.type());
  return toChannelsFirst(y, channels);
}

Value normalizeEachCell(Value x, int64_t channels, Value scales, float epsilon) {
  const Value images = toChannelsLast(x, channels);
  const Value raw = withRowsOf(channels, images);
  const Value cells = rescaled(raw, normScales(raw, 1, Rescale::kLargeOnly));
  const Value squares = map(fn::Linear{1, epsilon}, sumEachRow(map(fn::Square{}, cells)));
  const Value unit = cells * map(fn::Reciprocal{}, map(fn::Sqrt{}, squares));
  const Value y = scaleColumns(unit, transposed(scales, channels));
  return toChannelsFirst(shapedLike(images, y), channels);
}

Value maxOut(Value x, int64_t channels, int64_t groups) {
  const Type type = x.type().dense(x.width() / groups);
  return toChannelsFirst(emit(MaxOutOp(groups), {toChannelsLast(x, channels)}, type),
                         channels / groups);
}

}  // namespace paddle
