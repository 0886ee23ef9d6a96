#include <cmath>
#include <functional>
#include <map>

#include "paddle/backend/tests/KernelTest.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Softmax.h"
#include "paddle/kernels/SparseOps.h"
#include "paddle/kernels/SparseRowGrad.h"
#include "paddle/kernels/TopK.h"

namespace paddle {
namespace {

PADDLE_KERNEL_SUITE(Kernels);

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

const std::vector<std::pair<Function, std::function<double(double)>>> kFunctions = {
    {fn::Linear{2, -1}, [](double x) { return 2 * x - 1; }},
    {fn::Sigmoid{}, [](double x) { return 1 / (1 + std::exp(-std::clamp(x, -40.0, 13.0))); }},
    {fn::Tanh{}, [](double x) { return std::tanh(x); }},
    {fn::ScaledTanh{}, [](double x) { return 1.7159 * std::tanh(2 * x / 3); }},
    {fn::Relu{}, [](double x) { return std::max(x, 0.0); }},
    {fn::BoundedRelu{}, [](double x) { return std::clamp(x, 0.0, 24.0); }},
    {fn::SoftRelu{}, [](double x) { return std::log1p(std::exp(std::clamp(x, -40.0, 40.0))); }},
    {fn::Exp{}, [](double x) { return std::exp(x); }},
    {fn::Sqrt{}, [](double x) { return std::sqrt(x); }},
    {fn::Reciprocal{}, [](double x) { return 1 / x; }},
    {fn::SoftSign{}, [](double x) { return x / (1 + std::abs(x)); }},
    {fn::Abs{}, [](double x) { return std::abs(x); }},
    {fn::Square{}, [](double x) { return x * x; }},
    {fn::Log{}, [](double x) { return std::log(x); }},
    {fn::Clamp{.low = -1, .high = 2}, [](double x) { return std::clamp(x, -1.0, 2.0); }},
};

TEST_P(Kernels, FunctionsAgreeWithTheStandardLibraryAlsoWhereTheyAreNotFinite) {
  std::vector<float> xs = dice.floats(37, -60, 60);
  xs.insert(xs.end(),
            {0, 1e-6, -0.3, 0.7, 88, 200, -200, 1e30, -1e30, kNan, kInfinity, -kInfinity});
  for (const auto& [function, formula] : kFunctions) {
    const Matrix y = zeros(1, std::ssize(xs));
    device.run(kernel::Unary{.function = function, .x = matrix(xs), .y = storeIn(y)});
    const std::vector<float> got = read(y);
    for (size_t i = 0; i < xs.size(); ++i) {
      const auto want = static_cast<float>(formula(xs[i]));
      const float tolerance = std::isfinite(want) ? 1e-5F * std::abs(want) + 1e-37F : 0;
      EXPECT_THAT(got[i], testing::NanSensitiveFloatNear(want, tolerance))
          << "function " << function.index() << " of " << xs[i];
    }
  }
}

TEST_P(Kernels, AnOutputViewWritesOnlyItsOwnColumns) {
  for (int width = 1; width < 35; ++width) {
    const Matrix whole = matrix(std::vector<float>(2 * (width + 2), 5), 2);
    device.run(kernel::Fill{1, addTo(whole.columnRange({1, width + 1}))});
    const std::vector<float> got = read(whole);
    EXPECT_EQ(std::ranges::count(got, 6), 2 * width);
    EXPECT_THAT((std::vector{got[0], got[width + 1], got[width + 2], got.back()}),
                testing::Each(5));
  }
}

TEST_P(Kernels, SparseRowsMayBeEmptyRepeatedOrPadding) {
  const CsrView x{.rows = 3,
                  .nnz = 4,
                  .rowOffsets = upload<int32_t>({0, 3, 3, 4}),
                  .columnIndices = upload<int32_t>({1, 0, 1, -1}),
                  .values = upload<float>({1, 2, 3, 4})};
  const Matrix y = matrix(std::vector<float>(6, kNan), 3);
  device.run(kernel::CsrMatmul{x, matrix({1, 2, 10, 20}, 2), storeIn(y)});
  EXPECT_THAT(read(y), ElementsAre(42, 84, 0, 0, 0, 0));
}

TEST_P(Kernels, CrossEntropyIsCappedWhileItsGradientIsNot) {
  const Matrix p = zeros(1, 3);
  const Matrix cost = zeros(1, 1);
  const Matrix dx = zeros(1, 3);
  const int32_t* label = upload<int32_t>({1});
  device.run(kernel::Softmax{.x = matrix({500, -500, 0}), .y = p});
  device.run(kernel::CrossEntropy{p, label, cost.data});
  device.run(kernel::CrossEntropyGradient{p, label, upload<float>({1}), true, storeIn(dx)});
  EXPECT_NEAR(read(cost)[0], 64, 1e-4);
  EXPECT_THAT(read(dx), Pointwise(FloatNear(1e-6), {1.F, -1.F, 0.F}));
}

TEST_P(Kernels, OfEqualScoresTheLowerColumnWins) {
  std::vector<float> scores(19);
  scores[3] = scores[17] = 1;
  const auto misses = [&](int32_t label, int topK) {
    const Matrix miss = zeros(1, 1);
    device.run(kernel::TopKError{matrix(scores), upload<int32_t>({label}), topK, miss.data});
    return read(miss)[0];
  };
  EXPECT_THAT((std::vector{misses(3, 1), misses(17, 1), misses(17, 2), misses(0, 3), misses(1, 3)}),
              ElementsAre(0, 1, 0, 0, 1));
}

TEST_P(Kernels, DropoutFollowsItsKeyAndScalesNothing) {
  const RandomKey key = RandomKey(3)[1];
  const Matrix y = zeros(1, 101);
  device.run(kernel::Dropout{0.3, upload<RandomKey>({key}), matrix(std::vector<float>(101, 2)),
                             storeIn(y)});
  const std::vector<float> got = read(y);
  for (int i = 0; i < 101; ++i) EXPECT_EQ(got[i], key.uniform(i) < 0.3F ? 0 : 2);
}

TEST_P(Kernels, PartitionsCoalesceEachRowOnce) {
  const std::vector<int32_t> rows = dice.ints(300, -1, 70);
  const std::vector<float> scales = dice.floats(300);
  std::map<int32_t, float> want;
  for (int i = 0; i < 300; ++i) want[rows[i]] += 2 * scales[i];
  want.erase(-1);

  const SparseRowGrad grad{300, upload(rows), upload(std::vector<int32_t>(300)), upload(scales),
                           matrix({2})};
  for (int partition = 0; partition < 3; ++partition) {
    const kernel::CoalescedRows coalesced{upload<int32_t>({0}), upload(std::vector<int32_t>(71)),
                                          zeros(71, 1)};
    device.run(kernel::CoalesceRows{{&grad, 1}, {partition, 3}, coalesced});
    const std::vector<int32_t> own =
        toHost(device, coalesced.rows, toHost(device, coalesced.count));
    const std::vector<float> sums = read(coalesced.sums);
    for (size_t i = 0; i < own.size(); ++i) {
      EXPECT_NEAR(sums[i], want.at(own[i]), 1e-5);
      want.erase(own[i]);
    }
  }
  EXPECT_THAT(want, testing::IsEmpty());
}

}  // namespace
}  // namespace paddle
