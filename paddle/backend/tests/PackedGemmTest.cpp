#include "paddle/kernels/PackedGemm.h"

#include "paddle/backend/cpu/Kernels.h"
#include "paddle/backend/tests/KernelTest.h"
#include "paddle/kernels/Products.h"

namespace paddle {
namespace {

PADDLE_KERNEL_SUITE(Panels);

TEST_P(Panels, GiveThePlainProduct) {
  constexpr int64_t kDepth = 9;
  for (int64_t rows = 1; rows <= 14; ++rows) {
    const int64_t cols = 1 + (rows - 1) * 16 - rows / 5;
    const bool transposed = rows % 2 == 0;
    const bool adds = rows % 3 == 0;
    const Matrix a = matrix(dice.floats(rows * kDepth), rows);
    const Matrix b = matrix(dice.floats(kDepth * cols), transposed ? cols : kDepth);
    const Matrix expected = matrix(dice.floats(rows * cols), rows);
    const Matrix found = matrix(read(expected), rows);
    const Matrix panels =
        zeros((cols + kernel::kPanelWidth - 1) / kernel::kPanelWidth * kDepth, kernel::kPanelWidth);

    device.run(kernel::MatMul{.a = a, .b = b, .transposeB = transposed, .c = {expected, adds}});
    device.run(kernel::PackPanels{b, transposed, panels});
    device.run(kernel::PanelMatMul{a, panels, {found, adds}});
    EXPECT_THAT(read(found), Pointwise(FloatNear(1e-5), read(expected))) << rows << " x " << cols;
  }
}

TEST_P(Panels, BlocksOfAnyShapeGiveThePlainProduct) {
  if (!device.isHost()) GTEST_SKIP() << "only the CPU multiplies in blocks";
  for (int trial = 0; trial < 4; ++trial) {
    const bool transposed = trial & 1;
    const bool adds = trial & 2;
    const auto [rows, cols, depth] = adds ? std::array{53, 19, 197} : std::array{7, 531, 5};
    const Matrix a = matrix(dice.floats(rows * depth), transposed ? depth : rows);
    const Matrix b = matrix(dice.floats(depth * cols), depth);
    const Matrix expected = matrix(dice.floats(rows * cols), rows);
    const Matrix found = matrix(read(expected), rows);

    cpu::run(kernel::MatMul{a, transposed, b, false, {expected, adds}}, Blas::kOpenBlas);
    cpu::multiplyInBlocks({a, transposed, b, false, {found, adds}});
    EXPECT_THAT(read(found), Pointwise(FloatNear(1e-4), read(expected))) << trial;
  }
}

}  // namespace
}  // namespace paddle
