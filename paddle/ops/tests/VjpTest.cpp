#include "paddle/ops/dense/Vjp.h"

#include "paddle/ops/dense/BatchedMatmul.h"
#include "paddle/ops/dense/Dropout.h"
#include "paddle/ops/dense/RowNorms.h"
#include "paddle/ops/dense/Softmax.h"
#include "paddle/ops/image/Convolution.h"
#include "paddle/ops/image/Nhwc.h"
#include "paddle/ops/image/Pooling.h"
#include "paddle/ops/tests/OpTest.h"

namespace paddle {
namespace {

class Vjp : public OpTest {
 protected:
  /// Requires that the first three derivatives of tanh(y) by x equal what the backward pass gives,
  /// and that the first two train as central differences say. x is made from the first parameter.
  void checkDerivatives(Value y, Value x, float step = 4e-3) {
    y = map(fn::Tanh{}, y);
    for (int order = 1; order <= 3; ++order) {
      SCOPED_TRACE(order);
      HostTensor weights = run(y, false, false).value;
      weights.values = dice.floats(std::ssize(weights.values));
      const Value weighted = y * data(weights);
      y = gradientOf(weighted, x);
      ASSERT_EQ(y.type(), x.type());

      const Graph withoutCost = graph;
      objective(weighted, 1);
      const std::vector<float> expected = run(y, false).gradients[0];
      const float largest = std::max(std::ranges::max(expected), -std::ranges::min(expected));
      EXPECT_GT(largest, 0);
      for (const bool optimize : {false, true})
        EXPECT_THAT(run(y, optimize).value.values, Pointwise(FloatNear(1e-4F * largest), expected));
      graph = withoutCost;
      if (order < 3) checkGradients(y, step);
      graph = withoutCost;
    }
  }

  /// One image, whose pixels differ by more than a numerical step.
  Value distinctPixels(int64_t width) {
    std::vector<float> values;
    for (int64_t i = 0; i < width; ++i)
      values.push_back(static_cast<float>(i * 7 % width) / static_cast<float>(width) - 0.5F);
    return row(values);
  }

  Value row(const std::vector<float>& values) {
    return trained({.type = {TensorKind::kDense, std::ssize(values)}, .values = values});
  }
};

struct VjpOfFunction : Vjp, testing::WithParamInterface<Function> {};
TEST_P(VjpOfFunction, AwayFromKinks) {
  const Value x = row({-1.1, -0.6, 0.7, 1.3});
  checkDerivatives(map(GetParam(), x), x);
}
INSTANTIATE_TEST_SUITE_P(All, VjpOfFunction,
                         testing::Values(fn::Linear{-2, 1}, fn::Sigmoid{}, fn::Tanh{},
                                         fn::ScaledTanh{}, fn::Relu{}, fn::BoundedRelu{},
                                         fn::SoftRelu{}, fn::Exp{}, fn::Reciprocal{},
                                         fn::SoftSign{}, fn::Abs{}, fn::Square{},
                                         fn::Clamp{.low = -1, .high = 1}, fn::Gelu{},
                                         fn::GeluTanh{}, fn::Silu{}));

TEST_F(Vjp, LogAndSqrt) {
  const Value x = input(2, 3, 0.6, 2);
  checkDerivatives(map(fn::Log{}, x) * map(fn::Sqrt{}, x), x);
}

TEST_F(Vjp, KinksAndTails) {
  const Value x = row({-1000, 0, 24, 1000});
  const auto slopes = [&](Value y) { return valuesOf(gradientOf(y, x)); };
  const auto near = [](const std::vector<float>& v) { return Pointwise(FloatNear(1e-6), v); };
  EXPECT_THAT(slopes(map(fn::Relu{}, x)), near({0, 0, 1, 1}));
  EXPECT_THAT(slopes(map(fn::BoundedRelu{}, x)), near({0, 0, 0, 0}));
  EXPECT_THAT(slopes(map(fn::Abs{}, x)), near({-1, 0, 1, 1}));
  EXPECT_THAT(slopes(map(fn::Clamp{.low = 0, .high = 24}, x)), near({0, 1, 1, 0}));
  for (const Function& f : std::vector<Function>{fn::Gelu{}, fn::GeluTanh{}, fn::Silu{}})
    EXPECT_THAT(slopes(map(f, x)), near({0, 0.5, 1, 1}));
  EXPECT_THAT(slopes(map(fn::Sqrt{}, map(fn::Relu{}, x))), near({0, 0, 0.1020621, 0.0158114}));
}

TEST_F(Vjp, Matmuls) {
  const Value x = input(2, 3);
  const Value hidden = map(fn::Tanh{}, addBias(matmul(x, parameter(3, 4)), parameter(1, 4)));
  checkDerivatives(
      matmulTransposed(hidden, parameter(2, 4), 2) - matmulTransposed(x, parameter(1, 6), 2), x);
}

TEST_F(Vjp, Broadcasts) {
  const Value x = input(2, 3);
  const Value scaled = scaleRows(rowSum(x), x * parameter(1, 3)) * parameter(1, 1);
  checkDerivatives(scaled + scaleColumns(x * x, map(fn::Tanh{}, parameter(1, 3))), x);
}

TEST_F(Vjp, SlicesAndOuterProducts) {
  const Value x = input(2, 4);
  const Value outer = outerProduct(sliceColumns(x, {0, 2}), sliceColumns(x, {1, 4}));
  checkDerivatives(concat({outer, input(2, 1), tile(sliceColumns(x, {1, 2}), 2)}), x);
}

TEST_F(Vjp, Softmax) {
  const Value x = input(2, 4);
  checkDerivatives(softmax(x), x);
}

TEST_F(Vjp, DropoutKeepsItsMask) {
  const Value x = sequences({.starts = {0, 3, 3, 4}}, 4);
  checkDerivatives(dropout(x, 0.4) + dropout(map(fn::Tanh{}, x), 0.25, 4.F / 3), x);
}

TEST_F(Vjp, LayerNorm) {
  const Value x = input(2, 5, -3, 3);
  checkDerivatives(layerNorm(x, parameter(1, 5), parameter(1, 5), 0.1), x);
}

TEST_F(Vjp, RmsNorm) {
  const Value x = input(2, 5, -3, 3);
  checkDerivatives(rmsNorm(x, parameter(5, 1), 0.1), x);
}

/// No window covers the last row of the image.
constexpr ConvolutionShape kStridedConvolution{
    .window = {.y = {.input = 3, .output = 1, .size = 2, .stride = 2},
               .x = {.input = 3, .output = 3, .size = 2, .padding = 1, .dilation = 2}},
    .channels = 2,
    .filters = 4,
    .groups = 2};

struct VjpOfConvolution : Vjp, testing::WithParamInterface<bool> {};
TEST_P(VjpOfConvolution, SharedWeights) {
  const ConvolutionSettings settings{kStridedConvolution, GetParam()};
  const Value x = input(2, settings.inputSize());
  const Value z = convolution(x, parameter(1, settings.shape.weightCount()), settings);
  const int64_t channels = settings.outputChannels();
  checkDerivatives(addChannelBias(z, parameter(1, channels), channels), x);
}
TEST_P(VjpOfConvolution, WeightsThatDependOnTheImage) {
  const ConvolutionSettings settings{kStridedConvolution, GetParam(), true};
  const Value x = input(2, 2);
  const auto expand = [&](int64_t width) { return matmul(x, parameter(2, width)); };
  const Value images = expand(settings.inputSize());
  checkDerivatives(convolution(images, expand(settings.shape.weightCount()), settings), x);
}
INSTANTIATE_TEST_SUITE_P(PlainAndTransposed, VjpOfConvolution, testing::Bool());

struct VjpOfPooling : Vjp, testing::WithParamInterface<PoolingShape::Rule> {
  const PoolingShape shape{
      .window = {.y = {.input = 3, .output = 2, .size = 2},
                 .x = {.input = 3, .output = 3, .size = 3, .stride = 2, .padding = 1}},
      .channels = 2,
      .rule = GetParam()};
};
TEST_P(VjpOfPooling, OverlappingAndEmptyWindows) {
  const Value x = distinctPixels(18);
  checkDerivatives(pool(x, shape), x);
}
// The backward pass of the first derivative must be its transpose, also where pixels tie.
TEST_P(VjpOfPooling, Ties) {
  const Value weights = input(1, 12);
  const Value x = data({.type = {TensorKind::kDense, 18}, .values = std::vector<float>(18, 1)});
  checkGradients(gradientOf(pool(x, shape) * weights, x));
}
INSTANTIATE_TEST_SUITE_P(All, VjpOfPooling,
                         testing::Values(PoolingShape::Rule::kMax, PoolingShape::Rule::kFirstMax,
                                         PoolingShape::Rule::kAverage,
                                         PoolingShape::Rule::kAverageOfWindow));

TEST_F(Vjp, APolynomialEndsInZeros) {
  const Value x = row({2, -3});
  Value y = x * x * x;
  for (const std::vector<float>& expected :
       std::vector<std::vector<float>>{{12, 27}, {12, -18}, {6, 6}, {0, 0}, {0, 0}}) {
    y = gradientOf(y, x);
    EXPECT_EQ(valuesOf(y), expected);
  }
}

}  // namespace
}  // namespace paddle
