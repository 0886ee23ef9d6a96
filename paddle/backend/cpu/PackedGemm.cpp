#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/PackedGemm.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>

#include <cstring>

#include "paddle/backend/cpu/BlockedSums.h"
#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/PackedGemm.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

// A tile's sums fill three quarters of the vector registers.
constexpr int kTileRows = 6;
constexpr int kTileVecs = HWY_TARGET == HWY_AVX2 ? 2 : 4;
constexpr int64_t kTileWidth = kTileVecs * kLanes;
static_assert(kernel::kPanelWidth % kTileWidth == 0);

// Here a panel is several strips, each as wide as a tile and contiguous.

/// Lays out b, or its transpose, with the strip of column j at `strips + j * depth`.
void packStrips(const ConstMatrix& b, bool transposed, float* strips) {
  const int64_t depth = transposed ? b.cols : b.rows;
  const int64_t width = transposed ? b.rows : b.cols;
  const int64_t whole = width / kTileWidth * kTileWidth;
  if (whole < width) std::fill_n(strips + whole * depth, depth * kTileWidth, 0.F);
  const auto place = [&](int64_t i, int64_t j) {
    return strips + (j - j % kTileWidth) * depth + i * kTileWidth + j % kTileWidth;
  };
  if (!transposed) {
    for (int64_t i = 0; i < depth; ++i) {
      for (int64_t j = 0; j < whole; j += kTileWidth)
        std::memcpy(place(i, j), b.row(i) + j, sizeof(float) * kTileWidth);
      std::copy(b.row(i) + whole, b.row(i) + width, place(i, whole));
    }
    return;
  }
  constexpr int64_t kLine = 16;  // So many numbers of a row of b are used before the next row.
  for (int64_t column = 0; column < width; column += kTileWidth) {
    for (int64_t first = 0; first < depth; first += kLine) {
      for (int64_t j = column; j < std::min(column + kTileWidth, width); ++j) {
        float* to = place(0, j);
        for (int64_t i = first; i < std::min(first + kLine, depth); ++i)
          to[i * kTileWidth] = b.row(j)[i];
      }
    }
  }
}

/// The left side of a product, with a(r, i) at `data[r * rowStep + i * depthStep]`.
struct Factors {
  const float* data;
  int64_t depth;
  int64_t rowStep;
  int64_t depthStep;
};

/// The tile of c in `rows`, at most `kRows` of them, from `column` on.
template <int kRows = kTileRows>
void multiplyTile(const Factors& a, const float* strips, const OutputView& c, Range rows,
                  int64_t column) {
  if constexpr (kRows > 1) {
    if (rows.size() < kRows) return multiplyTile<kRows - 1>(a, strips, c, rows, column);
  }
  const OutputView own = c.columnRange({column, std::min(column + kTileWidth, c.cols)});
  for (int r = 0; r < kRows; ++r) prefetchRow(own.row(rows.begin + r), kTileWidth);

  const float* factors = a.data + rows.begin * a.rowStep;
  const float* b = strips + column * a.depth;
  hn::Vec<Floats> sums[kRows][kTileVecs] = {};
#pragma GCC unroll 2
  for (int64_t i = 0; i < a.depth; ++i, factors += a.depthStep, b += kTileWidth) {
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const auto factor = hn::Set(Floats(), factors[r * a.rowStep]);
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
  for (int r = 0; r < kRows; ++r)
    writeRow(own, rows.begin + r, [&](auto at) { return at.load(tile[r]); });
}

void multiplyStrips(const Factors& a, const float* strips, const OutputView& c) {
  // Of even height, since a flat tile waits for its loads.
  const auto tiles = static_cast<int>((c.rows + kTileRows - 1) / kTileRows);
  for (int64_t column = 0; column < c.cols; column += kTileWidth) {
    for (int tile = 0; tile < tiles; ++tile)
      multiplyTile(a, strips, c, Partition{tile, tiles}.of(c.rows), column);
  }
}

void packPanels(const kernel::PackPanels& k) { packStrips(k.b, k.transposeB, k.panels.data); }

void panelMatMul(const kernel::PanelMatMul& k) {
  multiplyStrips({k.a.data, k.a.cols, k.a.stride, 1}, k.panels.data, k.c);
}

// A strip of a block stays in the first cache, and the blocks of a and b in the second.
constexpr int64_t kBlockDepth = 192;
constexpr int64_t kBlockRows = 48;
constexpr int64_t kBlockWidth = 512;

void blockedMatMul(const kernel::MatMul& k) {
  thread_local const auto strips = hwy::AllocateAligned<float>(kBlockDepth * kBlockWidth);
  thread_local const auto copied = hwy::AllocateAligned<float>(kBlockDepth * kBlockRows);
  forEachBlock(k.c.cols, kBlockWidth, [&](Range columns) {
    forEachBlock(k.b.rows, kBlockDepth, [&](Range depth) {
      packStrips(k.b.rowRange(depth).columnRange(columns), false, strips.get());
      forEachBlock(k.c.rows, kBlockRows, [&](Range rows) {
        const OutputView c{k.c.rowRange(rows).columnRange(columns), k.c.adds || depth.begin > 0};
        if (!k.transposeA) {
          const Factors a{k.a.row(rows.begin) + depth.begin, depth.size(), k.a.stride, 1};
          return multiplyStrips(a, strips.get(), c);
        }
        for (int64_t i = 0; i < depth.size(); ++i)
          std::copy_n(k.a.row(depth.begin + i) + rows.begin, rows.size(), &copied[i * kBlockRows]);
        multiplyStrips({copied.get(), depth.size(), 1, kBlockRows}, strips.get(), c);
      });
    });
  });
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(PackPanels, packPanels)
PADDLE_CPU_KERNEL(PanelMatMul, panelMatMul)

HWY_EXPORT(blockedMatMul);
void multiplyInBlocks(const kernel::MatMul& kernel) { HWY_DYNAMIC_DISPATCH(blockedMatMul)(kernel); }
}  // namespace paddle::cpu
#endif
