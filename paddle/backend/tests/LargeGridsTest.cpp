// Work that a GPU divides in ways which small tests never reach.

#include <numeric>

#include "paddle/backend/tests/KernelTest.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/kernels/SparseRowGrad.h"

namespace paddle {
namespace {

PADDLE_KERNEL_SUITE(LargeGrids);

TEST_P(LargeGrids, ThreadsLoopOverMoreElementsThanThereAreThreads) {
  const int64_t count = testsOnGpu() && !testsOn("emulator") ? 3 << 20 : 5000;
  const Matrix x = zeros(count / 8, 8);
  const Matrix sums = zeros(x.rows, 1);
  device.run(kernel::Fill{1, addTo(x)});
  device.run(kernel::RowSums{.x = x, .y = addTo(sums)});
  EXPECT_EQ(std::ranges::count(read(sums), 8), x.rows);
}

TEST_P(LargeGrids, SumsOfManyRowsTakeEveryRowOnce) {
  std::vector<float> numbers(3 * 1500);
  std::iota(numbers.begin(), numbers.end(), 0.F);
  const Matrix x = matrix(numbers, 1500);
  const Matrix columns = matrix({1, 1});
  double* total = upload(std::vector<double>{1});
  device.beginCapture();
  device.run(kernel::ColumnSums{x.columnRange({1, 3}), addTo(columns)});
  device.run(kernel::AddToTotal{x.columnRange({0, 2}), total});
  device.endCapture();
  constexpr float kFirstColumn = 3 * 1499 * 1500 / 2.F;
  EXPECT_THAT(read(columns), ElementsAre(1 + kFirstColumn + 1500, 1 + kFirstColumn + 3000));
  EXPECT_EQ(toHost(device, total), 1 + 2 * kFirstColumn + 1500);
}

TEST_P(LargeGrids, ArgmaxTakesTheFirstOfEqualColumns) {
  std::vector<float> scores(3 * 100, -1);
  scores[70] = scores[37] = scores[69] = 2;
  scores[100 + 99] = 0;
  int32_t* ids = upload(std::vector<int32_t>(3));
  device.run(kernel::Argmax{matrix(scores, 3), ids});
  EXPECT_THAT(toHost(device, ids, 3), ElementsAre(37, 99, 0));
}

TEST_P(LargeGrids, AFrequentRowGetsAllItsEntries) {
  for (int round = 0; round < 10; ++round) {
    std::vector<int32_t> rows(dice.roll(60, 400));
    std::vector<float> scales;
    std::vector<float> expected(2 * 6);
    for (int32_t& row : rows) {
      row = dice.roll(0, 3) > 0 ? round % 6 : dice.roll(-1, 5);
      scales.push_back(static_cast<float>(dice.roll(1, 9)));
      for (int c = 0; c < 2 && row >= 0; ++c) expected[2 * row + c] += scales.back() * (c + 1.F);
    }
    const SparseRowGrad grad{std::ssize(rows), upload(rows),
                             upload(std::vector<int32_t>(rows.size())), upload(scales),
                             matrix({1, 2})};
    const Matrix dense = zeros(6, 2);
    device.run(kernel::ScatterAddRows{.grads = {&grad, 1}, .rows = {0, 6}, .dense = dense});
    EXPECT_EQ(read(dense), expected);
  }
}

}  // namespace
}  // namespace paddle
