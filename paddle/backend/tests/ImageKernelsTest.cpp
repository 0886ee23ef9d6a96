#include "paddle/backend/tests/KernelTest.h"
#include "paddle/kernels/BatchNorm.h"
#include "paddle/kernels/Convolution.h"
#include "paddle/kernels/Pooling.h"

namespace paddle {
namespace {

class Images : public KernelTest {
 protected:
  WindowAxis anyAxis(int mostDilation) {
    WindowAxis axis{.size = dice.roll(1, 3),
                    .stride = dice.roll(1, 3),
                    .padding = dice.roll(0, 2),
                    .dilation = dice.roll(1, mostDilation)};
    axis.input = axis.span() + dice.roll(0, 3);
    axis.output = (axis.input + 2 * axis.padding - axis.span()) / axis.stride + 1;
    return axis;
  }

  Window anyWindow(int mostDilation) {
    return {dice.roll(0, 3) == 0 ? anyAxis(1) : WindowAxis{}, anyAxis(mostDilation),
            anyAxis(mostDilation)};
  }

  /// Calls `body(x, w, y)` with the indices of each product x · w that belongs to y in one image.
  template <class Body>
  static void forEachProduct(const ConvolutionShape& shape, const Body& body) {
    const Window& window = shape.window;
    const int64_t channels = shape.channels / shape.groups;
    const int64_t taps = window.volume();
    for (int64_t i = 0; i < window.outputPixels() * taps; ++i) {
      int64_t pixel = 0;
      int64_t place = i / taps;
      int64_t tap = i % taps;
      int64_t pixels = 1;
      bool isInside = true;
      for (const WindowAxis& axis : {window.x, window.y, window.z}) {
        const int64_t at =
            place % axis.output * axis.stride - axis.padding + tap % axis.size * axis.dilation;
        isInside = isInside && at >= 0 && at < axis.input;
        pixel += at * std::exchange(pixels, pixels * axis.input);
        place /= axis.output;
        tap /= axis.size;
      }
      for (int64_t f = 0; f < shape.filters && isInside; ++f) {
        const int64_t first = pixel * shape.channels + f * shape.groups / shape.filters * channels;
        for (int64_t c = 0; c < channels; ++c)
          body(first + c, (f * channels + c) * taps + i % taps, i / taps * shape.filters + f);
      }
    }
  }

  /// Holds the convolution and its two gradients to their definitions.
  void checkConvolution(const ConvolutionShape& shape, int64_t images) {
    const bool accumulates = dice.roll(0, 1) == 1;
    const std::vector<float> x = dice.floats(images * shape.inputSize());
    const std::vector<float> w = dice.floats(shape.weightCount());
    const std::vector<float> dy = dice.floats(images * shape.outputSize());
    const std::vector<float> bias = dice.floats(shape.filters);
    std::vector<float> y(dy.size());
    std::vector<float> dx = accumulates ? x : std::vector<float>(x.size());
    std::vector<float> dw = accumulates ? w : std::vector<float>(w.size());
    const auto round = [&](std::vector<float> values) {
      for (float& value : values) value = static_cast<float>(rounded(value, device.precision()));
      return values;
    };
    const std::vector<float> xRounded = round(x);
    const std::vector<float> wRounded = round(w);
    const std::vector<float> dyRounded = round(dy);
    for (int64_t image = 0; image < images; ++image) {
      const int64_t in = image * shape.inputSize();
      const int64_t out = image * shape.outputSize();
      forEachProduct(
          shape, [x = &xRounded[in], w = wRounded.data(), y = &y[out], dx = &dx[in], dw = dw.data(),
                  dy = &dyRounded[out]](int64_t i, int64_t j, int64_t k) {
            y[k] += x[i] * w[j];
            dx[i] += dy[k] * w[j];
            dw[j] += dy[k] * x[i];
          });
    }
    for (size_t i = 0; i < y.size(); ++i) {
      y[i] += bias[i % bias.size()];
      y[i] = accumulates ? std::max(y[i], 0.F) : 2 * y[i];
    }

    const OutputView foundY = storeIn(matrix(dy, images));
    const OutputView foundDx{matrix(x, images), accumulates};
    const OutputView foundDw{matrix(w), accumulates};
    device.run(kernel::Convolve{.shape = shape,
                                .x = matrix(x, images),
                                .weights = upload(w),
                                .bias = upload(bias),
                                .function = accumulates ? Function(fn::Relu{}) : fn::Linear{2},
                                .y = foundY});
    device.run(kernel::Convolve{.shape = shape,
                                .isTransposed = true,
                                .x = matrix(dy, images),
                                .weights = upload(w),
                                .y = foundDx});
    device.run(
        kernel::ConvolutionWeightGradient{shape, matrix(x, images), matrix(dy, images), foundDw});
    EXPECT_LT(relativeError(read(foundY), y), 1e-5);
    EXPECT_LT(relativeError(read(foundDx), dx), 1e-5);
    EXPECT_LT(relativeError(read(foundDw), dw), 1e-5);
  }

  static double relativeError(const std::vector<float>& found, const std::vector<float>& expected) {
    double error = 0;
    double norm = 1e-30;
    for (size_t i = 0; i < found.size(); ++i) {
      error += std::pow(found[i] - expected[i], 2);
      norm += std::pow(expected[i], 2);
    }
    return std::sqrt(error / norm);
  }
};
INSTANTIATE_TEST_SUITE_P(On, Images, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST_P(Images, ConvolutionsOfAnyShapeMeetTheirDefinition) {
  for (int round = 0; round < 30; ++round) {
    SCOPED_TRACE(round);
    const int64_t groups = dice.roll(1, 2);
    checkConvolution({anyWindow(2), groups * dice.roll(1, 5), groups * dice.roll(1, 5), groups},
                     dice.roll(1, 3));
  }
}

TEST_P(Images, DepthwiseNarrowlyGroupedAndPointwiseConvolutionsMeetTheirDefinition) {
  for (int round = 0; round < 8; ++round) {
    SCOPED_TRACE(round);
    const int64_t channels = dice.roll(2, 75);
    checkConvolution({anyWindow(2), channels, channels, channels}, dice.roll(1, 2));
    const int64_t groups = dice.roll(3, 12);
    checkConvolution({anyWindow(2), groups * dice.roll(1, 3), groups * dice.roll(2, 3), groups}, 2);
    checkConvolution({{.x = {.input = 5, .output = 5}}, dice.roll(1, 70), dice.roll(1, 20)}, 2);
  }
}

TEST_P(Images, AWeightGradientOverManyPixelsIsSummedInChunks) {
  const WindowAxis strided{.input = 24, .output = 12, .size = 3, .stride = 2, .padding = 1};
  checkConvolution({{.y = strided, .x = strided}, 2, 3}, 8);
  checkConvolution({{.y = strided, .x = strided}, 3, 3, 3}, 8);
  const WindowAxis plain{.input = 5, .output = 5, .size = 3, .padding = 1};
  checkConvolution({{.y = plain, .x = plain}, 8, 8}, 64);
}

// These go by Winograd's method, with tiles and vectors that are cut off, and several blocks of
// tiles.
TEST_P(Images, LargerConvolutionsMeetTheirDefinition) {
  for (const int64_t size : {3, 5, 3}) {
    const auto side = [&](int64_t output) {
      const int64_t padding = dice.roll(0, 3);
      return WindowAxis{output + size - 1 - 2 * padding, output, size, 1, padding};
    };
    checkConvolution({{.y = side(dice.roll(5, 6)), .x = side(dice.roll(5, 7))},
                      dice.roll(8, 11),
                      dice.roll(8, 19)},
                     13);
  }
}

TEST_P(Images, AConvolutionWithManyFiltersMeetsItsDefinition) {
  const WindowAxis axis{.input = 9, .output = 9, .size = 3, .padding = 1};
  checkConvolution({{.y = axis, .x = axis}, 8, 128}, 2);
  checkConvolution({{.y = axis, .x = axis}, 8, 64 + 32 + 16 + 8 + 3}, 2);
}

// `computeOne` is what a GPU runs.
TEST_P(Images, PoolingAgreesWithComputeOne) {
  for (int round = 0; round < 40; ++round) {
    const PoolingShape shape{anyWindow(1), dice.roll(1, 20),
                             static_cast<PoolingShape::Rule>(round % 4)};
    const int64_t in = shape.window.inputPixels() * shape.channels;
    const int64_t out = shape.window.outputPixels() * shape.channels;
    const std::vector<int32_t> tying = dice.ints(2 * in, -2, 1);
    const std::vector<float> x(tying.begin(), tying.end());
    const std::vector<float> dy = dice.floats(2 * out);
    std::vector<float> y(2 * out);
    std::vector<float> dx = x;
    const bool accumulates = round % 3 == 0;
    const kernel::Pool pool{shape, {x.data(), 2, in}, {y.data(), 2, out}};
    const kernel::PoolGradient gradient{
        shape, pool.x, pool.y, {dy.data(), 2, out}, {{dx.data(), 2, in}, accumulates}};
    for (int64_t i = 0; i < 2 * out; ++i) pool.computeOne(i / out, i % out);
    for (int64_t i = 0; i < 2 * in; ++i) gradient.computeOne(i / in, i % in);

    const Matrix foundY = matrix(dy, 2);
    const Matrix foundDx = matrix(x, 2);
    device.run(kernel::Pool{shape, matrix(x, 2), foundY});
    device.run(
        kernel::PoolGradient{shape, matrix(x, 2), foundY, matrix(dy, 2), {foundDx, accumulates}});
    EXPECT_THAT(read(foundY), Pointwise(FloatNear(1e-5), y)) << round;
    EXPECT_THAT(read(foundDx), Pointwise(FloatNear(1e-5), dx)) << round;
  }
}

TEST_P(Images, MaxPoolingPassesANanOn) {
  const PoolingShape shape{{.x = {.input = 3, .size = 3}}};
  const Matrix y = zeros(1, 1);
  device.run(kernel::Pool{shape, matrix({1, NAN, 2}), y});
  EXPECT_TRUE(std::isnan(read(y)[0]));
}

TEST_P(Images, ALargeMeanDoesNotSpoilTheVariance) {
  constexpr int64_t kRows = 3000;
  std::vector<float> x(kRows);
  for (int64_t row = 0; row < kRows; ++row) x[row] = row < kRows / 2 ? 4095 : 4097;
  const Matrix moments = zeros(1, 2);
  device.run(kernel::ColumnMoments{matrix(x, kRows), zeros(7, 1), moments.data, moments.data + 1});
  EXPECT_THAT(read(moments), ElementsAre(FloatNear(4096, 1e-2), FloatNear(1, 1e-3)));
}

TEST_P(Images, ABf16ConvolutionRoundsItsInputs) {
  if (!device.isHost()) GTEST_SKIP() << "a GPU may round in other ways";
  device.setPrecision(Precision::kBf16);
  const WindowAxis strided{.input = 7, .output = 4, .size = 2, .stride = 2, .padding = 1};
  const WindowAxis pointwise{.input = 4, .output = 4};
  for (const WindowAxis& axis : {strided, pointwise})
    checkConvolution({.window = {{}, axis, axis}, .channels = 33, .filters = 34}, 2);
}

}  // namespace
}  // namespace paddle
