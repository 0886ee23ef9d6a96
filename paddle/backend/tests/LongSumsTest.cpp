#include "paddle/backend/tests/KernelTest.h"
#include "paddle/kernels/BatchNorm.h"
#include "paddle/kernels/BatchedMatmul.h"
#include "paddle/kernels/FusedUpdate.h"
#include "paddle/kernels/Gemm.h"
#include "paddle/kernels/Pooling.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/kernels/SegmentReduce.h"
#include "paddle/kernels/SequenceConvolution.h"
#include "paddle/kernels/SparseOps.h"
#include "paddle/kernels/SparseRowGrad.h"

namespace paddle {
namespace {

PADDLE_KERNEL_SUITE(LongSums);

// Equal terms are the worst case, since their rounding errors do not cancel.
constexpr int32_t kTerms = 1'000'003;
constexpr float kTerm = 0.1F;

std::vector<float> equalTerms(float term = kTerm) { return std::vector<float>(kTerms, term); }

auto isOnly(double value) {
  return testing::ElementsAre(
      FloatNear(static_cast<float>(value), static_cast<float>(1e-5 * value)));
}

const auto kIsTheirSum = isOnly(double{kTerm} * kTerms);

TEST_P(LongSums, OfARowOrAColumn) {
  const Matrix row = matrix(equalTerms());
  const Matrix column{row.data, kTerms, 1};
  const Matrix ones = matrix(equalTerms(1));
  const Matrix y = zeros(1, 1);
  device.run(kernel::RowSums{.x = row, .y = storeIn(y)});
  EXPECT_THAT(read(y), kIsTheirSum);
  device.run(kernel::ColumnSums{column, addTo(y)});
  EXPECT_THAT(read(y), isOnly(2.0 * kTerm * kTerms));
  device.run(kernel::BatchedMatVec{row, ones, storeIn(y)});
  EXPECT_THAT(read(y), kIsTheirSum);
  device.run(kernel::BatchedVecMat{row, ones, storeIn(y)});
  EXPECT_THAT(read(y), kIsTheirSum);
  device.run(kernel::RowConvolutionFilterGradient{
      column, {ones.data, kTerms, 1}, upload(std::vector<int32_t>(kTerms, 1)), storeIn(y)});
  EXPECT_THAT(read(y), kIsTheirSum);
  device.run(kernel::Gemm{column, true, {ones.data, kTerms, 1}, false, storeIn(y)});
  EXPECT_THAT(read(y), kIsTheirSum);
  device.run(kernel::Gemm{row, false, ones, true, storeIn(y)});
  EXPECT_THAT(read(y), kIsTheirSum);
}

TEST_P(LongSums, OfSparseRowsAndTheirGradients) {
  const int32_t* firstRow = upload(std::vector<int32_t>(kTerms, 0));
  const CsrView x{1, kTerms, upload(std::vector<int32_t>{0, kTerms}), firstRow,
                  upload(equalTerms())};
  const Matrix one = matrix({1});
  const Matrix y = zeros(1, 1);
  device.run(kernel::CsrMatmul{x, one, storeIn(y)});
  EXPECT_THAT(read(y), kIsTheirSum);
  device.run(kernel::CsrRowSums{x, y.data});
  EXPECT_THAT(read(y), kIsTheirSum);

  const SparseRowGrad terms{kTerms, firstRow, firstRow, x.values, one};
  const Matrix table = zeros(1, 1);
  device.run(kernel::ScatterAddRows{{&terms, 1}, {0, 1}, table});
  EXPECT_THAT(read(table), kIsTheirSum);
  const kernel::CoalescedRows coalesced{upload(std::vector<int32_t>(1)),
                                        upload(std::vector<int32_t>(1)), zeros(1, 1)};
  device.run(kernel::CoalesceRows{{&terms, 1}, {}, coalesced});
  EXPECT_THAT(read(coalesced.sums), kIsTheirSum);
}

TEST_P(LongSums, OfAnImage) {
  const Window window{.x = {.input = kTerms, .size = kTerms}};
  const Matrix y = zeros(1, 1);
  device.run(kernel::Pool{{window, 1, PoolingShape::Rule::kAverage}, matrix(equalTerms()), y});
  EXPECT_THAT(read(y), isOnly(kTerm));
}

TEST_P(LongSums, OfBatchNorm) {
  std::vector<float> values = equalTerms(100);
  std::fill_n(values.begin(), kTerms / 2, 101);
  const Matrix x = matrix(values, kTerms);
  const Matrix partialSums = zeros(1 << 16, 1);
  const Matrix mean = zeros(1, 1);
  const Matrix variance = zeros(1, 1);
  device.run(kernel::ColumnMoments{x, partialSums, mean.data, variance.data});
  EXPECT_THAT(read(mean), isOnly(100.5));
  EXPECT_THAT(read(variance), isOnly(0.25));

  const Matrix dScale = zeros(1, 1);
  const Matrix dShift = zeros(1, 1);
  device.run(kernel::BatchNormGradientSums{.x = x,
                                           .statistics = {matrix({100}).data, matrix({1}).data},
                                           .dy = matrix(equalTerms(), kTerms),
                                           .partialSums = partialSums,
                                           .dScale = dScale.data,
                                           .dShift = dShift.data});
  EXPECT_THAT(read(dShift), kIsTheirSum);
  EXPECT_THAT(read(dScale), isOnly(double{kTerm} * (kTerms - 1) / 2));
}

TEST_P(LongSums, OfAdaGradKeepGrowing) {
  constexpr float kStart = 0x1p26F;  // Its last place is 8.
  const Matrix history = matrix({kStart, kStart, kStart});
  const float* gradient = matrix({1, 0, 3}).data;
  DenseUpdate update{.step = {.method = method::AdaGrad{}, .batch = 1 << 26},
                     .state = {.value = zeros(1, 3).data, .history = history.data},
                     .gradients = {0, 1},
                     .elements = {0, 3},
                     .diverged = upload(std::vector<uint32_t>(1))};
  for (int i = 0; i < 2000; ++i, ++update.step.batch)
    device.run(kernel::UpdateDense{{&update, 1}, {&gradient, 1}});
  EXPECT_THAT(read(history),
              Pointwise(FloatNear(40), std::vector{kStart + 2000, kStart, kStart + 18000}));
}

}  // namespace
}  // namespace paddle
