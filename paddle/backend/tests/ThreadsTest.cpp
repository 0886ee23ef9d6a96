// The number of threads changes no bit. These shapes are large enough for sums to be cut into
// chunks, which those of the recorded cases are not.

#include "paddle/backend/tests/KernelTest.h"
#include "paddle/base/ThreadPool.h"
#include "paddle/kernels/BatchNorm.h"
#include "paddle/kernels/Convolution.h"
#include "paddle/kernels/Gemm.h"
#include "paddle/kernels/Reductions.h"

namespace paddle {
namespace {

class Threads : public KernelTest {
 protected:
  Matrix random(int64_t rows, int64_t cols) { return matrix(dice.floats(rows * cols), rows); }

  /// `kernelFor(y)` gives a kernel that writes y.
  template <class KernelFor>
  void expectSameBits(int64_t rows, int64_t cols, const KernelFor& kernelFor,
                      Device* other = nullptr) {
    std::vector<float> alone;
    for (const int threads : {1, 2, 3, 8}) {
      ThreadPool pool(threads);
      const ThreadPool::Scope scope(&pool);
      const Matrix y = zeros(rows, cols);
      (other ? *other : device).run(kernelFor(storeIn(y)));
      if (threads == 1) alone = read(y);
      EXPECT_TRUE(read(y) == alone) << threads << " threads, " << rows << " x " << cols;
    }
    EXPECT_THAT(alone, testing::Contains(testing::Ne(0)));
  }
};
INSTANTIATE_TEST_SUITE_P(On, Threads, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST_P(Threads, ChangeNoBitOfAGemm) {
  for (int round = 0; round < 12; ++round) {
    const bool isLong = round >= 10;
    const int64_t m = dice.roll(1, isLong ? 30 : 70);
    const int64_t n = dice.roll(1, isLong ? 30 : 300);
    const int64_t k = isLong ? 4200 : dice.roll(1, round < 2 ? 300 : 30);
    const bool transposeA = isLong || round % 2 == 1;
    const bool transposeB = round % 4 >= 2;
    const Matrix a = transposeA ? random(k, m) : random(m, k);
    const Matrix b = transposeB ? random(n, k) : random(k, n);
    const float* bias = random(1, n).data;
    const auto gemm = [&](OutputView c) {
      return kernel::Gemm{a, transposeA, b, transposeB, c, nullptr, bias, fn::SoftSign{}};
    };
    expectSameBits(m, n, gemm);
    CpuDevice library(round % 3 == 0 ? Blas::kOpenBlas : Blas::kOneDnn);
    if (device.isHost()) expectSameBits(m, n, gemm, &library);
  }
}

TEST_P(Threads, ChangeNoBitOfAConvolution) {
  const WindowAxis plain{.input = 13, .output = 13, .size = 3, .padding = 1};
  const WindowAxis strided{.input = 15, .output = 8, .size = 3, .stride = 2, .padding = 1};
  constexpr int64_t kImages = 17;
  for (const ConvolutionShape& shape : {ConvolutionShape{{.y = plain, .x = plain}, 19, 8},
                                        ConvolutionShape{{.y = strided, .x = strided}, 3, 7},
                                        ConvolutionShape{{.y = strided, .x = strided}, 8, 8, 4},
                                        ConvolutionShape{{.y = strided, .x = strided}, 9, 9, 9}}) {
    const Matrix x = random(kImages, shape.inputSize());
    const Matrix dy = random(kImages, shape.outputSize());
    const float* w = random(1, shape.weightCount()).data;
    expectSameBits(kImages, dy.cols, [&](OutputView y) {
      return kernel::Convolve{
          .shape = shape, .x = x, .weights = w, .bias = w, .function = fn::Tanh{}, .y = y};
    });
    expectSameBits(kImages, x.cols, [&](OutputView dx) {
      return kernel::Convolve{.shape = shape, .isTransposed = true, .x = dy, .weights = w, .y = dx};
    });
    expectSameBits(1, shape.weightCount(), [&](OutputView dw) {
      return kernel::ConvolutionWeightGradient{shape, x, dy, dw};
    });
  }
}

TEST_P(Threads, ChangeNoBitOfASumDownColumns) {
  const Matrix x = random(4001, 21);
  const Matrix partialSums = zeros(64, x.cols);
  const float* ones = upload(std::vector<float>(x.cols, 1));
  expectSameBits(1, x.cols, [&](OutputView y) { return kernel::ColumnSums{x, y}; });
  expectSameBits(2, x.cols, [&](OutputView y) {
    return kernel::ColumnMoments{x, partialSums, y.row(0), y.row(1)};
  });
  expectSameBits(2, x.cols, [&](OutputView y) {
    return kernel::BatchNormGradientSums{.x = x,
                                         .statistics = {ones, ones},
                                         .dy = x,
                                         .partialSums = partialSums,
                                         .dScale = y.row(0),
                                         .dShift = y.row(1)};
  });
}

}  // namespace
}  // namespace paddle
