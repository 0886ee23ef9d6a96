#include "paddle/backend/cpu/Gemm.h"

#include <cmath>

#include <bit>
#include "paddle/backend/tests/KernelTest.h"

namespace paddle {
namespace {

struct GemmShape {
  int64_t m, n, k;
};

/// Every height of a tile, and widths around those of a vector and a panel.
constexpr GemmShape kShapes[] = {{1, 1, 1},  {2, 15, 3}, {3, 16, 9},  {4, 17, 2},  {5, 63, 4},
                                 {6, 64, 5}, {7, 65, 3}, {13, 8, 19}, {14, 130, 2}};

class Gemm : public KernelTest {
 protected:
  enum Option {
    kTransposeA = 1,
    kTransposeB = 2,
    kAccumulate = 4,
    kBias = 8,
    kTanh = 16,
    kRelu = 32
  };

  /// Calls `run(problem)` on random operands, and compares c with three plain loops. Each matrix
  /// has a column to its right that is not its own, and that of c must stay as it is.
  template <class Run>
  void check(GemmShape shape, int options, const Run& run) {
    const auto [m, n, k] = shape;
    SCOPED_TRACE(fmt::format("m={} n={} k={} options={}", m, n, k, options));
    const bool transposeA = options & kTransposeA;
    const bool transposeB = options & kTransposeB;
    const Operand a = transposeA ? operand(k, m) : operand(m, k);
    const Operand b = transposeB ? operand(n, k) : operand(k, n);
    const Operand bias = operand(1, n);
    Operand c = operand(m, n);
    run(kernel::Gemm{.a = a.view,
                     .transposeA = transposeA,
                     .b = b.view,
                     .transposeB = transposeB,
                     .c = {c.view, (options & kAccumulate) != 0},
                     .bias = options & kBias ? bias.view.data : nullptr,
                     .function = options & kTanh   ? Function(fn::Tanh{})
                                 : options & kRelu ? Function(fn::Relu{})
                                                   : fn::Identity{}});

    const std::vector<float> got = toHost(device, c.view.data, m * (n + 1));
    for (int64_t i = 0; i < m; ++i) {
      for (int64_t j = 0; j < n; ++j) {
        double sum =
            (options & kAccumulate ? c.at(i, j) : 0) + (options & kBias ? bias.at(0, j) : 0);
        for (int64_t l = 0; l < k; ++l)
          sum += rounded(transposeA ? a.at(l, i) : a.at(i, l), device.precision()) *
                 rounded(transposeB ? b.at(j, l) : b.at(l, j), device.precision());
        if (options & kRelu) sum = std::max(sum, 0.);
        ASSERT_NEAR(got[i * (n + 1) + j], options & kTanh ? std::tanh(sum) : sum,
                    k > 20 ? 1e-4 : 1e-5);
      }
      ASSERT_EQ(got[i * (n + 1) + n], c.at(i, n));
    }
  }

  void runPacked(kernel::Gemm problem) {
    std::vector<float> packed(cpu::packedSize(problem.b, problem.transposeB, device.precision()));
    cpu::packB(problem.b, problem.transposeB, device.precision(), packed.data());
    problem.packedB = packed.data();
    problem.b.data = nullptr;
    device.run(problem);
  }

 private:
  struct Operand {
    double at(int64_t i, int64_t j) const { return values.data()[i * view.stride + j]; }

    std::vector<float> values;
    Matrix view;
  };

  Operand operand(int64_t rows, int64_t cols) {
    const std::vector<float> values = dice.floats(rows * (cols + 1));
    return {values, {upload(values), rows, cols, cols + 1}};
  }
};

INSTANTIATE_TEST_SUITE_P(On, Gemm, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST_P(Gemm, MatchesPlainLoopsWithEveryTransposeAndEpilogue) {
  for (const GemmShape shape : kShapes) {
    for (int options = 0; options < 32; ++options)
      check(shape, options, [&](const kernel::Gemm& problem) { device.run(problem); });
  }
}

TEST_P(Gemm, AnEmptySumStillGetsItsEpilogue) {
  for (const int options : {0, +kAccumulate, kBias | kTanh, kAccumulate | kBias})
    check({3, 5, 0}, options, [&](const kernel::Gemm& problem) { device.run(problem); });
}

TEST_P(Gemm, EachLibraryMatchesPlainLoops) {
  if (!device.isHost()) GTEST_SKIP() << "only the CPU has a choice of BLAS";
  for (const Blas blas : {Blas::kOneDnn, Blas::kOpenBlas}) {
    const auto run = [&](const kernel::Gemm& problem) { cpu::gemm(problem, blas); };
    for (int options = 0; options < 32; ++options) check({5, 19, 7}, options, run);
    for (const int options : {+kBias, kTransposeA | kTransposeB})
      check({258, 259, 1}, options, run);
  }
}

TEST_P(Gemm, APackedBIsReadInsteadOfB) {
  if (!device.isHost()) GTEST_SKIP() << "only the CPU packs";
  for (const GemmShape shape : kShapes) {
    for (int options = 0; options < 32; ++options) {
      check(shape, options, [&](const kernel::Gemm& problem) { runPacked(problem); });
    }
  }
}

TEST_P(Gemm, CrossesItsBlocksOfRowsColumnsAndDepth) {
  for (const GemmShape shape :
       {GemmShape{103, 5, 259}, GemmShape{7, 1031, 5}, GemmShape{4, 3, 2050}}) {
    for (const int options : {kBias | kTanh, kTransposeA | kBias, kTransposeB | kAccumulate,
                              kTransposeA | kTransposeB | kAccumulate})
      check(shape, options, [&](const kernel::Gemm& problem) { device.run(problem); });
  }
}

TEST_P(Gemm, ALargeOneOnAGpuGoesThroughCublas) {
  if (device.isHost()) GTEST_SKIP() << "this needs a GPU";
  for (const GemmShape shape : {GemmShape{130, 128, 64}, GemmShape{130, 129, 64}}) {
    for (const int options :
         {kBias | kTanh, kTransposeA | kBias, kTransposeB | kAccumulate | kBias | kRelu, +kRelu})
      check(shape, options, [&](const kernel::Gemm& problem) { device.run(problem); });
  }
}

TEST_P(Gemm, Bf16RoundsItsInputsAndNothingElse) {
  if (!device.isHost()) GTEST_SKIP() << "a GPU may round in other ways";
  device.setPrecision(Precision::kBf16);
  for (const GemmShape shape : {GemmShape{4, 32, 32}, GemmShape{7, 65, 35}, GemmShape{99, 33, 33},
                                GemmShape{5, 390, 34}, GemmShape{9, 47, 545}}) {
    for (const int options : {kBias | kTanh, kTransposeA | kBias, kTransposeB | kAccumulate,
                              kTransposeA | kTransposeB | kAccumulate}) {
      check(shape, options, [&](const kernel::Gemm& problem) { device.run(problem); });
      check(shape, options, [&](const kernel::Gemm& problem) { runPacked(problem); });
    }
  }
}

TEST_P(Gemm, Bf16KeepsNanAndInfinity) {
  device.setPrecision(Precision::kBf16);
  std::vector<float> a(4 * 32, 1);
  a[0] = std::bit_cast<float>(0x7FFFFFFF);  // Rounding its bits up would give −0.
  a[32] = INFINITY;
  const Matrix c = zeros(4, 32);
  device.run(kernel::Gemm{
      .a = matrix(a, 4), .b = matrix(std::vector<float>(32 * 32, 1), 32), .c = storeIn(c)});
  const std::vector<float> found = read(c);
  EXPECT_TRUE(std::isnan(found[0]));
  EXPECT_EQ(found[32], INFINITY);
  EXPECT_EQ(found[64], 32);
}

}  // namespace
}  // namespace paddle
