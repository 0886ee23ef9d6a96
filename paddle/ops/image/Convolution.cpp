#include "paddle/ops/image/Convolution.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Convolution.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/image/Nhwc.h"

namespace paddle {
namespace {

/// Calls `body(images, offset)` for each range of images that share weights, with the offset of
/// those weights.
template <class Body>
void forEachWeightSet(const ConvolutionSettings& settings, int64_t images, const Body& body) {
  if (!settings.hasWeightsPerImage) return body(Range{0, images}, 0);
  for (int64_t i = 0; i < images; ++i) body(Range{i, i + 1}, i * settings.shape.weightCount());
}

const float* nhwcWeightsOf(const ConvolutionSettings& settings, OpContext& context) {
  constexpr int kWeights = ConvolutionOp::kWeights;
  if (context.device().isHost() || settings.hasWeightsPerImage || !context.isParameter(kWeights))
    return nullptr;
  return context.packedWeights().nhwcFilters(context.input(kWeights).values, settings.shape,
                                             context.device());
}

Value convolveNhwc(Value x, Value weights, const ConvolutionSettings& settings) {
  ConvolutionOp op;
  op.settings = settings;
  op.isHoistable = settings.hasWeightsPerImage || weights.info().parameter != ValueInfo::kNone;
  return emit(op, {x, weights}, x.type().dense(settings.outputSize()));
}

/// For each image, the gradient of its own weights, from the input and the output's gradient of a
/// plain convolution. It is linear in both, and its gradient by each is a convolution of the other.
struct ImageWeightGradientOp : RowWiseOp, HasVjp {
  enum Input { kX, kDy };

  explicit ImageWeightGradientOp(const ConvolutionShape& own) : shape(own) {}

  void forward(OpContext& context) const override {
    const Matrix dw = context.newOutput();
    for (int64_t i = 0; i < dw.rows; ++i) {
      context.run(kernel::ConvolutionWeightGradient{.shape = shape,
                                                    .x = context.matrix(kX).rowRange({i, i + 1}),
                                                    .dy = context.matrix(kDy).rowRange({i, i + 1}),
                                                    .dw = storeIn(dw.rowRange({i, i + 1}))});
    }
  }

  void backward(OpContext& context) const override {
    const ConstMatrix weights = context.outputGradient();
    for (const int input : {kX, kDy}) {
      if (!context.needsGradient(input)) continue;
      const OutputView gradient = context.inputGradient(input);
      for (int64_t i = 0; i < weights.rows; ++i) {
        context.run(kernel::Convolve{.shape = shape,
                                     .isTransposed = input == kX,
                                     .x = context.matrix(1 - input).rowRange({i, i + 1}),
                                     .weights = weights.row(i),
                                     .y = {gradient.rowRange({i, i + 1}), gradient.accumulates}});
      }
    }
  }

  void vjp(VjpContext& context) const override {
    for (const int input : {kX, kDy}) {
      if (!context.needsGradient(input)) continue;
      const ConvolutionSettings settings{
          .shape = shape, .isTransposed = input == kX, .hasWeightsPerImage = true};
      context.addGradient(
          input, convolveNhwc(context.input(1 - input), context.outputGradient(), settings));
    }
  }

  ConvolutionShape shape;
};

}  // namespace

Value convolution(Value x, Value weights, const ConvolutionSettings& settings) {
  const Value y = convolveNhwc(toNhwc(x, settings.inputChannels()), weights, settings);
  return toNchw(y, settings.outputChannels());
}

void ConvolutionOp::forward(OpContext& context) const {
  const Tensor& x = context.input(kX);
  if (settings.hasWeightsPerImage) checkSameRows(x, context.input(kWeights));
  const Matrix y = context.newOutput(0, x.rows, settings.outputSize(), x.sequences);
  forEachWeightSet(settings, x.rows, [&](Range images, int64_t offset) {
    context.run(kernel::Convolve{.shape = settings.shape,
                                 .isTransposed = settings.isTransposed,
                                 .requiresDirect = keepsTies,
                                 .x = x.matrix().rowRange(images),
                                 .weights = context.input(kWeights).values + offset,
                                 .nhwcWeights = nhwcWeightsOf(settings, context),
                                 .bias = hasBias ? context.input(kBias).values : nullptr,
                                 .function = activation,
                                 .y = storeIn(y.rowRange(images))});
  });
}

void ConvolutionOp::backward(OpContext& context) const {
  const Matrix dz = context.outputGradient();
  if (!isIdentity(activation)) {
    context.run(kernel::UnaryGradient{
        .function = activation, .y = context.output(), .dy = dz, .dx = storeIn(dz)});
  }
  if (hasBias && context.needsGradient(kBias)) writeChannelBiasGradient(dz, kBias, context);

  if (context.needsGradient(kWeights)) {
    const OutputView dw = context.inputGradient(kWeights);
    const ConstMatrix x = context.matrix(kX);
    forEachWeightSet(settings, dz.rows, [&](Range images, int64_t offset) {
      kernel::ConvolutionWeightGradient work{
          .shape = settings.shape,
          .x = x.rowRange(images),
          .dy = dz.rowRange(images),
          .dw = {{dw.data + offset, 1, settings.shape.weightCount()}, dw.accumulates}};
      if (settings.isTransposed) std::swap(work.x, work.dy);
      context.run(work);
    });
  }
  if (context.needsGradient(kX)) {
    const OutputView dx = context.inputGradient(kX);
    forEachWeightSet(settings, dz.rows, [&](Range images, int64_t offset) {
      context.run(kernel::Convolve{.shape = settings.shape,
                                   .isTransposed = !settings.isTransposed,
                                   .x = dz.rowRange(images),
                                   .weights = context.input(kWeights).values + offset,
                                   .nhwcWeights = nhwcWeightsOf(settings, context),
                                   .y = {dx.rowRange(images), dx.accumulates}});
    });
  }
}

void ConvolutionOp::vjp(VjpContext& context) const {
  const Value dy = context.outputGradient();
  if (context.needsGradient(kX)) {
    ConvolutionSettings transposed = settings;
    transposed.isTransposed = !settings.isTransposed;
    context.addGradient(kX, convolveNhwc(dy, context.input(kWeights), transposed));
  }
  if (!context.needsGradient(kWeights)) return;
  if (!settings.hasWeightsPerImage) context.refuse();
  std::vector<Value> operands{context.input(kX), dy};
  if (settings.isTransposed) std::swap(operands[0], operands[1]);
  context.addGradient(kWeights, emit(ImageWeightGradientOp(settings.shape), operands,
                                     operands[0].type().dense(settings.shape.weightCount())));
}

OpAttributes ConvolutionOp::attributes() const {
  return {"convolution",
          {{"window", settings.shape.window},
           {"channels", settings.inputChannels()},
           {"groups", settings.shape.groups},
           {"is_transposed", settings.isTransposed}}};
}

}  // namespace paddle
