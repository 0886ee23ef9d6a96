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

/// to = fromᵀ, a cache line of each row of `from` at a time.
void transposeInto(const ConstMatrix& from, const Matrix& to) {
  constexpr int64_t kLine = 16;
  for (int64_t first = 0; first < from.cols; first += kLine) {
    const int64_t end = std::min(first + kLine, from.cols);
    for (int64_t j = 0; j < from.rows; ++j) {
      for (int64_t i = first; i < end; ++i) to.data[i * kernel::kPanelWidth + j] = from.row(j)[i];
    }
  }
}

void packPanels(const kernel::PackPanels k) {
  const int64_t depth = k.transposeB ? k.b.cols : k.b.rows;
  const int64_t width = k.transposeB ? k.b.rows : k.b.cols;
  for (int64_t first = 0, top = 0; first < width; first += kernel::kPanelWidth, top += depth) {
    const Range columns{first, std::min(first + kernel::kPanelWidth, width)};
    const Matrix panel = k.panels.rowRange({top, top + depth});
    if (columns.size() < kernel::kPanelWidth) std::fill_n(panel.data, panel.size(), 0.F);
    if (k.transposeB) {
      transposeInto(k.b.rowRange(columns), panel);
      continue;
    }
    for (int64_t i = 0; i < depth; ++i)
      write(panel.row(i), columns.size(), false,
            [&](auto at) { return at.load(k.b.row(i) + first); });
  }
}

/// The tile of c in `rows`, at most `kRows` of them, from `column` on.
template <int kRows>
void multiplyTile(const kernel::PanelMatMul& k, Range rows, int64_t column) {
  if constexpr (kRows > 1) {
    if (rows.size() < kRows) return multiplyTile<kRows - 1>(k, rows, column);
  }
  const ConstMatrix a = k.a.rowRange(rows);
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
  for (int r = 0; r < kRows; ++r)
    writeRow(c, rows.begin + r, [&](auto at) { return at.load(tile[r]); });
}

void panelMatMul(const kernel::PanelMatMul& k) {
  // Of even height, since a flat tile waits for its loads.
  const auto tiles = static_cast<int>((k.c.rows + kTileRows - 1) / kTileRows);
  for (int64_t column = 0; column < k.c.cols; column += kTileWidth) {
    for (int tile = 0; tile < tiles; ++tile)
      multiplyTile<kTileRows>(k, Share{tile, tiles}.of(k.c.rows), column);
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(PackPanels, packPanels)
PADDLE_CPU_KERNEL(PanelMatMul, panelMatMul)
}  // namespace paddle::cpu
#endif
