#include "paddle/ops/dense/RowNorms.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/kernels/RowNorms.h"
#include "paddle/ops/OptionalInput.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Reductions.h"
#include "paddle/ops/dense/Shape.h"

namespace paddle {
namespace {

struct RowNormOp : RowWiseOp, HasVjp {
  enum Input { kX, kGain, kBias };

  explicit RowNormOp(kernel::RowNormSettings given) : settings(given) {}

  void forward(OpContext& context) const override {
    context.run(kernel::RowNorm{settings, context.matrix(kX), context.input(kGain).values,
                                optionalInput(context, kBias), context.newOutput()});
  }

  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    const auto sumRowsInto = [&](Input input, const ConstMatrix& rows) {
      const OutputView stored = context.inputGradient(input);
      context.run(kernel::ColumnSums{rows, {{stored.data, 1, rows.cols}, stored.accumulates}});
    };
    const Matrix dGainOfRows =
        context.needsGradient(kGain) ? context.scratch(dy.rows, dy.cols) : Matrix{};
    context.run(kernel::RowNormGradient{
        settings, context.matrix(kX), context.input(kGain).values, dy,
        context.needsGradient(kX) ? context.inputGradient(kX) : OutputView{}, dGainOfRows});
    if (context.needsGradient(kGain)) sumRowsInto(kGain, dGainOfRows);
    if (needsOptionalGradient(context, kBias)) sumRowsInto(kBias, dy);
  }

  /// With n the normalized x and g = dy ∘ gain: dx = (g − mean g − n · mean(g ∘ n)) / std.
  void vjp(VjpContext& context) const override {
    const int64_t width = context.input(kX).width();
    const auto mean = [&](Value y, float plus = 0) {
      return map(fn::Linear{1 / static_cast<float>(width), plus}, rowSum(y));
    };
    const auto centered = [&](Value y) {
      return settings.centers ? y - fullLike(y, width, 1) * mean(y) : y;
    };
    const Value x = centered(context.input(kX));
    const Value variance = mean(map(fn::Square{}, x), settings.epsilon);
    const Value inverseStd = map(fn::Reciprocal{}, map(fn::Sqrt{}, variance));
    const Value normalized = x * inverseStd;
    const Value gain = context.input(kGain);
    const Value g =
        scaleColumns(context.outputGradient(), gain.width() == width ? gain : reshape(gain, width));
    const Value along = normalized * mean(g * normalized);
    context.addGradient(kX, (centered(g) - along) * inverseStd);
  }

  OpAttributes attributes() const override {
    return {settings.centers ? "layer_norm" : "rms_norm", {{"epsilon", settings.epsilon}}};
  }

  kernel::RowNormSettings settings;
};

}  // namespace

Value layerNorm(Value x, Value gain, std::optional<Value> bias, float epsilon) {
  return emit(RowNormOp({.centers = true, .epsilon = epsilon}), withOptional({x, gain}, bias),
              x.type());
}

Value rmsNorm(Value x, Value gain, float epsilon) {
  return emit(RowNormOp({.centers = false, .epsilon = epsilon}), {x, gain}, x.type());
}

}  // namespace paddle
