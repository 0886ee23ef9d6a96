#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/math/cpu/Panels.cpp"
#include <hwy/foreach_target.h>

#include "paddle/math/cpu/Vec-inl.h"
#include "paddle/math/kernels/Panels.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

// A tile's sums fill three quarters of the vector registers.
constexpr int kTileRows = 6;
constexpr int kTileVecs = HWY_TARGET == HWY_AVX2 ? 2 : 4;
constexpr int64_t kTileWidth = kTileVecs * kLanes;
static_assert(kernel::kPanelWidth % kTileWidth == 0);

/// The tile of c that starts at `row` and `column`, with `kRows` rows or as many as are left.
template <int kRows>
void multiplyTile(const kernel::PanelMatMul& k, int64_t row, int64_t column) {
  if constexpr (kRows > 1) {
    if (row + kRows > k.c.rows) return multiplyTile<kRows - 1>(k, row, column);
  }
  const ConstMatrix a = k.a.rowRange({row, row + kRows});
  const float* b =
      k.panels.row(column / kernel::kPanelWidth * a.cols) + column % kernel::kPanelWidth;
  hn::Vec<Floats> sums[kRows][kTileVecs] = {};
  for (int64_t i = 0; i < a.cols; ++i, b += kernel::kPanelWidth) {
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const auto factor = hn::Set(Floats(), a.row(r)[i]);
#pragma GCC unroll 8
      for (int v = 0; v < kTileVecs; ++v)
        sums[r][v] = hn::MulAdd(factor, hn::LoadU(Floats(), b + v * kLanes), sums[r][v]);
    }
  }

  // Only constant indices let the sums stay in registers.
  float tile[kRows][kTileWidth];
#pragma GCC unroll 32
  for (int i = 0; i < kRows * kTileVecs; ++i)
    AllLanes{i % kTileVecs * kLanes}.store(tile[i / kTileVecs], sums[i / kTileVecs][i % kTileVecs]);
  const Sink c = k.c.columnRange({column, std::min(column + kTileWidth, k.c.cols)});
  for (int r = 0; r < kRows; ++r) writeRow(c, row + r, [&](auto at) { return at.load(tile[r]); });
}

void panelMatMul(const kernel::PanelMatMul& k) {
  for (int64_t column = 0; column < k.c.cols; column += kTileWidth) {
    for (int64_t row = 0; row < k.c.rows; row += kTileRows) multiplyTile<kTileRows>(k, row, column);
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(PanelMatMul, panelMatMul)
}  // namespace paddle::cpu
#endif
