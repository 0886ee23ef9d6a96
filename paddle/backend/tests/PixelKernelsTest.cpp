#include "paddle/backend/tests/KernelTest.h"
#include "paddle/kernels/Lrn.h"
#include "paddle/kernels/Maxout.h"
#include "paddle/kernels/Resampling.h"

// The CPU's vector code against `computeOne`, which is what a GPU runs.

namespace paddle {
namespace {

PADDLE_KERNEL_SUITE(Pixels);

template <class K>
void computeEach(const K& kernel, const Matrix& result) {
  for (int64_t i = 0; i < result.size(); ++i) kernel.computeOne(i / result.cols, i % result.cols);
}

TEST_P(Pixels, ResamplingAgreesWithComputeOne) {
  const std::vector<int32_t> starts{0, 2, 2, 3};
  const std::vector<int32_t> pixels{1, 0, 1};
  const std::vector<float> weights{0.25, -2, 1};
  for (int round = 0; round < 30; ++round) {
    const int64_t from = dice.roll(3, 20);
    const int64_t to = dice.roll(3, 20);
    const int64_t shift = dice.roll(-2, 2);
    const bool accumulates = round % 2 == 0;
    const std::vector<float> x = dice.floats(4 * from);
    std::vector<float> y = dice.floats(6 * to);
    const Matrix found = matrix(y, 2);
    const CsrView tapsOnDevice{3, 3, upload(starts), upload(pixels), upload(weights)};
    device.run(kernel::Resample{tapsOnDevice, from, to, shift, matrix(x, 2), {found, accumulates}});

    const CsrView taps{3, 3, starts.data(), pixels.data(), weights.data()};
    const OutputView expected{{y.data(), 2, 3 * to}, accumulates};
    computeEach(kernel::Resample{taps, from, to, shift, {x.data(), 2, 2 * from}, expected},
                expected);
    EXPECT_THAT(read(found), Pointwise(FloatNear(1e-6), y)) << round;
  }
}

TEST_P(Pixels, LrnAgreesWithComputeOne) {
  for (int round = 0; round < 30; ++round) {
    const int64_t channels = dice.roll(1, 20);
    const LrnSettings norm{dice.roll(1, 9), 0.3, round % 2 == 0 ? 0.75F : 1.3F};
    const bool accumulates = round % 3 == 0;
    const std::vector<float> x = dice.floats(2 * channels);
    const std::vector<float> dy = dice.floats(2 * channels);
    std::vector<float> y = x;
    std::vector<float> dx = x;
    const kernel::Lrn forward{norm, {x.data(), 2, channels}, {y.data(), 2, channels}};
    const kernel::LrnGradient backward{norm,
                                       forward.x,
                                       forward.y,
                                       {dy.data(), 2, channels},
                                       {{dx.data(), 2, channels}, accumulates}};
    computeEach(forward, forward.y);
    computeEach(backward, backward.dx);

    const Matrix foundY = matrix(x, 2);
    const Matrix foundDx = matrix(x, 2);
    device.run(kernel::Lrn{norm, matrix(x, 2), foundY});
    device.run(
        kernel::LrnGradient{norm, matrix(x, 2), foundY, matrix(dy, 2), {foundDx, accumulates}});
    EXPECT_THAT(read(foundY), Pointwise(FloatNear(1e-5), y)) << round;
    EXPECT_THAT(read(foundDx), Pointwise(FloatNear(1e-5), dx)) << round;
  }
}

TEST_P(Pixels, MaxOutPassesANanOnAndGivesATieToTheFirst) {
  const Matrix x = matrix({1, NAN, 2, 0, 3, 3});
  const Matrix y = zeros(1, 2);
  const Matrix dx = zeros(1, 6);
  device.run(kernel::Maxout{3, x, y});
  device.run(kernel::MaxoutGradient{3, x, matrix({5, 7}), storeIn(dx)});
  EXPECT_THAT(read(y), ElementsAre(testing::IsNan(), 3));
  EXPECT_THAT(read(dx), ElementsAre(0, 5, 0, 0, 7, 0));
}

}  // namespace
}  // namespace paddle
