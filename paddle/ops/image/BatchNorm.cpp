#include "paddle/ops/image/BatchNorm.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/BatchNorm.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/image/Nhwc.h"

namespace paddle {
namespace {

using Statistics = BatchNormSettings::Statistics;

/// The mean and the variance of the last batch.
struct BatchMoments : OpState {
  BatchMoments(Device& device, int64_t channels)
      : mean(device, channels), variance(device, channels) {}

  DeviceArray<float> mean;
  DeviceArray<float> variance;
};

BatchMoments& momentsOf(const BatchNormSettings& settings, OpContext& context) {
  return context.state<BatchMoments>(context.device(), settings.channels);
}

kernel::BatchNormStatistics standardizationOf(const BatchNormSettings& settings,
                                              OpContext& context) {
  if (settings.statistics == Statistics::kMoving) {
    return {context.input(BatchNormOp::kMovingMean).values,
            context.input(BatchNormOp::kMovingVariance).values, settings.epsilon};
  }
  const BatchMoments& moments = momentsOf(settings, context);
  return {moments.mean.data(), moments.variance.data(), settings.epsilon};
}

/// Scratch memory for a two-stage reduction, with enough rows to keep a GPU busy.
Matrix partialSumsFor(const ConstMatrix& pixels, OpContext& context) {
  constexpr int64_t kThreads = 1 << 16;
  return context.scratch(std::min(pixels.rows / 8, kThreads / pixels.cols) + 1, pixels.cols);
}

}  // namespace

Value batchNorm(Value x, const BatchNormParameters& parameters, const BatchNormSettings& settings) {
  BatchNormOp op;
  op.settings = settings;
  std::vector<Value> inputs{toNhwc(x, settings.channels), parameters.scale, parameters.movingMean,
                            parameters.movingVariance};
  if (parameters.shift) {
    op.shift = static_cast<int>(inputs.size());
    inputs.push_back(*parameters.shift);
  }
  return toNchw(emit(op, inputs, x.type()), settings.channels);
}

void BatchNormOp::forward(OpContext& context) const {
  const int64_t channels = settings.channels;
  if (residual) checkSameRows(context.input(kX), context.input(*residual));
  const ConstMatrix x = asPixelRows(context.matrix(kX), channels);
  const Matrix y = asPixelRows(context.newOutput(), channels);
  if (x.rows == 0) return;

  const kernel::BatchNormStatistics by = standardizationOf(settings, context);
  if (settings.statistics != Statistics::kMoving) {
    const BatchMoments& moments = momentsOf(settings, context);
    context.run(kernel::ColumnMoments{x, partialSumsFor(x, context), moments.mean.data(),
                                      moments.variance.data()});
  }
  if (settings.statistics == Statistics::kBatchAndUpdate) {
    context.updateMovingAverage(kMovingMean, {by.mean, 1, channels}, settings.kept);
    context.updateMovingAverage(kMovingVariance, {by.variance, 1, channels}, settings.kept);
  }
  context.run(kernel::BatchNorm{
      .x = x,
      .statistics = by,
      .scale = context.input(kScale).values,
      .shift = shift ? context.input(*shift).values : nullptr,
      .residual = residual ? asPixelRows(context.matrix(*residual), channels) : ConstMatrix{},
      .fusesRelu = rectifies,
      .y = y});
}

void BatchNormOp::backward(OpContext& context) const {
  const int64_t channels = settings.channels;
  const ConstMatrix x = asPixelRows(context.matrix(kX), channels);
  const Matrix dy = asPixelRows(context.outputGradient(), channels);
  const kernel::BatchNormStatistics by = standardizationOf(settings, context);
  const auto wants = [&](std::optional<int> input) {
    return input && context.needsGradient(*input);
  };
  const auto gradientOf = [&](int input) {
    return asPixelRows(context.inputGradient(input), channels);
  };

  const Matrix dScale = context.scratch(1, channels);
  const Matrix dShift = context.scratch(1, channels);
  context.run(kernel::BatchNormGradientSums{
      .x = x,
      .statistics = by,
      .fusesRelu = rectifies,
      .y = asPixelRows(context.output(), channels),
      .dy = dy,
      .dResidual = wants(residual) ? gradientOf(*residual) : OutputView{},
      .partialSums = partialSumsFor(x, context),
      .dScale = dScale.data,
      .dShift = dShift.data});
  if (wants(kScale)) context.run(kernel::Unary{.x = dScale, .y = gradientOf(kScale)});
  if (wants(shift)) context.run(kernel::Unary{.x = dShift, .y = gradientOf(*shift)});
  if (!wants(kX)) return;
  // Moving averages do not depend on x, which leaves out the terms that these sums give.
  if (settings.statistics == Statistics::kMoving) {
    for (const Matrix& sums : {dScale, dShift})
      context.run(kernel::Fill{.value = 0, .y = storeIn(sums)});
  }
  context.run(kernel::BatchNormGradient{x, by, context.input(kScale).values, dScale.data,
                                        dShift.data, dy, gradientOf(kX)});
}

OpAttributes BatchNormOp::attributes() const {
  return {"batch_norm",
          {{"channels", settings.channels},
           {"epsilon", settings.epsilon},
           {"uses_batch_statistics", settings.statistics != Statistics::kMoving}}};
}

}  // namespace paddle
