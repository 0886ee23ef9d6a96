#include "paddle/ops/dense/Dropout.h"
#include "paddle/ops/image/BatchNorm.h"
#include "paddle/ops/image/Convolution.h"
#include "paddle/ops/image/Lrn.h"
#include "paddle/ops/image/MaxUnpool.h"
#include "paddle/ops/image/Maxout.h"
#include "paddle/ops/image/Nhwc.h"
#include "paddle/ops/image/Pooling.h"
#include "paddle/ops/image/Resampling.h"
#include "paddle/ops/sequence/SegmentReduce.h"
#include "paddle/ops/tests/OpTest.h"
#include "paddle/passes/Passes.h"

namespace paddle {
namespace {

using Rule = PoolingShape::Rule;

class ImageOps : public OpTest {
 protected:
  /// Takes 3 × 4 pixels to 2 × 2.
  static constexpr Window kStrided{
      .y = {.input = 3, .output = 2, .size = 2, .stride = 2, .padding = 1},
      .x = {.input = 4, .output = 2, .size = 3}};
  /// Keeps 2 × 2 pixels.
  static constexpr WindowAxis kSameAxis{.input = 2, .output = 2, .size = 3, .padding = 1};
  static constexpr Window kSame{.y = kSameAxis, .x = kSameAxis};

  Value randomConvolution(Value x, const ConvolutionSettings& settings) {
    return convolution(x, parameter(1, settings.shape.weightCount()), settings);
  }

  Value normalized(Value x, int64_t channels) {
    return batchNorm(x,
                     {parameter(1, channels), parameter(1, channels), parameter(1, channels),
                      parameter(1, channels)},
                     {.channels = channels, .epsilon = 0.1});
  }

  /// No two are within a step of the gradient check of each other.
  Value distinctInput(int64_t rows, int64_t width) {
    std::vector<float> values(rows * width);
    for (size_t i = 0; i < values.size(); ++i) values[i] = 0.03F * (i * 37 % values.size()) - 1;
    return trained({.type = {TensorKind::kDense, width}, .values = values});
  }

  template <class T>
  static int64_t countIn(const Plan& plan) {
    return std::ranges::count_if(plan.graph.nodes, [](const Node& node) { return node.as<T>(); });
  }
};

TEST_F(ImageOps, GroupedConvolutionWithBiasAndActivation) {
  const Value z = randomConvolution(input(2, 48), {{kStrided, 4, 2, 2}});
  checkGradients(map(fn::Tanh{}, addChannelBias(z, parameter(1, 2), 2)));
}

TEST_F(ImageOps, TransposedConvolutionWithBias) {
  const Value z =
      randomConvolution(input(2, 12), {.shape = {kStrided, 2, 3}, .isTransposed = true});
  checkGradients(addChannelBias(z, parameter(1, 2), 2));
}

TEST_F(ImageOps, ConvolutionWithWeightsForEachImage) {
  const ConvolutionSettings settings{.shape = {kStrided, 2, 2}, .hasWeightsPerImage = true};
  checkGradients(convolution(input(2, 24), input(2, 24), settings));
}

TEST_F(ImageOps, TwoConvolutionsShareTheirInputAndWeights) {
  const Value x = input(2, 8);
  const Value w = parameter(1, 36);
  checkGradients(convolution(x, w, {{kSame, 2, 2}}) * convolution(x, w, {{kSame, 2, 2}}));
}

TEST_F(ImageOps, Pooling) {
  const Value x = distinctInput(2, 24);
  std::vector<Value> results;
  for (const Rule rule : {Rule::kMax, Rule::kFirstMax, Rule::kAverage, Rule::kAverageOfWindow})
    results.push_back(pool(x, {kStrided, 2, rule}));
  checkGradients(concat(results));
}

TEST_F(ImageOps, ATieGivesItsGradientToAllPixelsOrToTheFirst) {
  const Window window{.x = {.input = 3, .size = 3}};
  for (const Rule rule : {Rule::kMax, Rule::kFirstMax})
    objective(
        pool(trained({.type = {TensorKind::kDense, 3}, .values = {1, 2, 2}}), {window, 1, rule}),
        1);
  const Value mask = *maxPoolIndices(graph, "");
  const RunResult outcome = run(mask);
  EXPECT_THAT(outcome.gradients, ElementsAre(ElementsAre(0, 1, 1), ElementsAre(0, 1, 0)));
  EXPECT_THAT(outcome.value.values, ElementsAre(1));
}

TEST_F(ImageOps, MaxUnpool) {
  const Value pooled = pool(distinctInput(2, 24), {kStrided, 2});
  const Value indices = *maxPoolIndices(graph, "");
  checkGradients(maxUnpool(pooled * input(2, 8), indices, {kStrided, 2}, 14));
}

TEST_F(ImageOps, OfTwoPixelsThatAreUnpooledToOnePlaceTheLaterWins) {
  const PoolingShape shape{{.x = {.input = 4, .output = 3, .size = 2}}};
  pool(data({.type = {TensorKind::kDense, 4}, .values = {1, 5, 2, 3}}), shape);
  const Value x = trained({.type = {TensorKind::kDense, 3}, .values = {10, 20, 30}});
  const Value y = maxUnpool(x, *maxPoolIndices(graph, ""), shape, 4);
  objective(rowSum(y), 1);
  const RunResult outcome = run(y);
  EXPECT_THAT(outcome.value.values, ElementsAre(0, 20, 0, 30));
  EXPECT_THAT(outcome.gradients, ElementsAre(ElementsAre(0, 1, 1)));
}

// Both convolutions are large enough for Winograd's method.
TEST_F(ImageOps, TiesOverAPlainBackgroundSurviveTheConvolutionsBeforeAMaxPooling) {
  const auto square = [](int64_t input, int64_t size) {
    const WindowAxis axis{.input = input, .output = input - size + 1, .size = size};
    return Window{.y = axis, .x = axis};
  };
  const Value plain = data({.type = {TensorKind::kDense, 2048}, .values = std::vector(2048, 0.3F)});
  const Value x =
      randomConvolution(randomConvolution(plain, {{square(16, 3), 8, 8}}), {{square(14, 3), 8, 8}});
  const Value bias = parameter(1, 8);
  objective(rowSum(pool(addChannelBias(x, bias, 8), {square(12, 12), 8})), 1);
  EXPECT_THAT(run(x).gradients.back(), testing::Each(12 * 12));
}

TEST_F(ImageOps, BatchNorm) { checkGradients(normalized(input(3, 8), 2)); }

TEST_F(ImageOps, BatchNormWithItsOwnInputAsResidual) {
  const Value x = input(3, 2);
  checkGradients(map(fn::Relu{}, normalized(x, 2) + x), 2e-3);
}

TEST_F(ImageOps, AResidualBlockIsFusedAndItsImageGetsNoGradient) {
  const Value image = data({.type = {TensorKind::kDense, 8}, .values = dice.floats(8)});
  const Value z = addChannelBias(randomConvolution(image, {{kSame, 2, 2}}), parameter(1, 2), 2);
  const Value x = map(fn::Relu{}, z);
  objective(map(fn::Relu{}, normalized(randomConvolution(x, {{kSame, 2, 2}}), 2) + x), 1);

  const Plan plan = makePlan(graph, Mode::kTrain, true);
  EXPECT_EQ(countIn<ConvertLayoutOp>(plan), 2);
  EXPECT_EQ(countIn<MapOp>(plan) + countIn<FusedLinearOp>(plan) + countIn<ChannelBiasOp>(plan), 0);
  EXPECT_FALSE(plan.storage[plan.graph.nodes[0].outputs[0]].needsGradient);
}

class RandomImageGraph : public ImageOps, public testing::WithParamInterface<int> {
 protected:
  Value anyValue() {
    return values[dice.roll(std::max<int>(0, values.size() - 3), values.size() - 1)];
  }

  /// Each row is 2 × 2 pixels of 4 channels, but is now and then read as having 2.
  Value anyOp() {
    const int64_t channels = dice.roll(0, 3) == 0 ? 2 : 4;
    switch (dice.roll(0, 9)) {
      case 0:
      case 1: return randomConvolution(anyValue(), {{kSame, 4, 4}, dice.roll(0, 1) == 1});
      case 2:
      case 3: return normalized(anyValue(), channels);
      case 4: return addChannelBias(anyValue(), parameter(1, channels), channels);
      case 5: return anyValue() + anyValue();
      case 6: return map(fn::Relu{}, anyValue());
      case 7: return map(fn::SoftSign{}, addBias(anyValue(), parameter(1, 16)));
      case 8: return dropout(anyValue(), 0.3);
      default: return pool(anyValue(), {kSame, 4, Rule::kAverageOfWindow});
    }
  }

  std::vector<Value> values;
};
INSTANTIATE_TEST_SUITE_P(Passes, RandomImageGraph, testing::Range(0, 40));

TEST_P(RandomImageGraph, GivesTheSameNumbersWithAndWithoutThem) {
  dice = Dice(GetParam());
  values = {input(3, 16)};
  for (int i = 0; i < 14; ++i) values.push_back(anyOp());
  objective(rowSum(map(fn::Tanh{}, values.back())), 1);

  const Value watched = values[dice.roll(0, 14)];
  const RunResult plain = run(watched, false);
  const RunResult optimized = run(watched, true);
  EXPECT_THAT(optimized.value.values, Pointwise(FloatNear(1e-4), plain.value.values));
  for (size_t i = 0; i < parameters.size(); ++i)
    EXPECT_THAT(optimized.gradients[i], Pointwise(FloatNear(2e-4), plain.gradients[i]));
}

class ImageTransformOps : public OpTest {
 protected:
  static constexpr ImageShape kImage{.channels = 3, .height = 2, .width = 3};

  Value images() { return input(2, kImage.size()); }
};

TEST_F(ImageTransformOps, ABoxThatBothPadsAndCrops) {
  checkGradients(padOrCrop(images(), kImage, {-1, 1, -2}, {3, 2, 4}));
}

TEST_F(ImageTransformOps, ResizingUpOneSideAndDownTheOther) {
  checkGradients(resizeBilinear(images(), kImage, 5, 2));
}

TEST_F(ImageTransformOps, FourRotationsChangeNothing) {
  const Value x = images();
  const auto halfTurn = [](Value y) { return rot90(rot90(y, kImage), {3, 3, 2}); };
  const Value y = halfTurn(halfTurn(x));
  EXPECT_EQ(run(y, true, false).value.values, run(x, true, false).value.values);
  checkGradients(rot90(y, kImage));
}

TEST_F(ImageTransformOps, OverlappingPatchesFormGrids) {
  const Window window{.y = {.input = 2, .output = 3, .size = 2, .padding = 1},
                      .x = {.input = 3, .output = 2, .size = 2, .stride = 2}};
  const Value patches = unfold(images(), kImage.channels, window);
  EXPECT_THAT(run(patches, true, false).value.sequences.starts, ElementsAre(0, 6, 12));
  checkGradients(patches);
}

TEST_F(ImageTransformOps, ScaledBoxes) {
  const Value boxes =
      data({.type = {TensorKind::kDense, 6}, .values = {1, 2, 2, 2, 1, 3, 3, 3, 1, 2, 2, 2}});
  checkGradients(scaleSubRegion(images(), kImage, boxes, -2));
}

TEST_F(ImageTransformOps, LrnWithAnEvenWindow) {
  checkGradients(lrn(input(2, 10), 5, {.size = 4, .scale = 0.5, .power = 0.6}));
}

TEST_F(ImageTransformOps, ChannelL2NormWithUnequalScalesAndAZeroOne) {
  const Value x = sequences({.starts = {0, 1, 3}}, 8);
  const Value y = l2NormalizeChannels(x, 4, parameter(4, 1, {2, 0, -1, 0.5}), 1e-6);
  EXPECT_THAT(run(y, true, false).value.sequences.starts, ElementsAre(0, 1, 3));
  checkGradients(y);
}

TEST_F(ImageTransformOps, Maxout) {
  const Value x =
      trained({.type = {TensorKind::kDense, 8}, .values = {1, 4, 2, 3, -1, -4, -2, -3}});
  checkGradients(maxout(x, 4, 2));
}

TEST_F(ImageTransformOps, AChainConvertsItsLayoutOnlyAtTheEnds) {
  Value y = padOrCrop(images(), kImage, {-1, 0, 0}, {4, 2, 3});
  y = l2NormalizeChannels(lrn(y, 4, {3, 1, 1}), 4, parameter(4, 1), 1e-6);
  y = resizeBilinear(maxout(y, 4, 2), {2, 2, 3}, 4, 4);
  y.info().isPinned = true;
  const Plan plan = makePlan(graph, Mode::kTrain, /*optimize=*/true);
  const auto converts = [](const Node& node) { return node.as<ConvertLayoutOp>() != nullptr; };
  EXPECT_EQ(std::ranges::count_if(plan.graph.nodes, converts), 2);
}

}  // namespace
}  // namespace paddle
