// The GEMM microkernel, which keeps a tile of c in registers while it runs over k (Goto and van de
// Geijn, 2008). Gemm.cpp and Winograd.cpp share it. It is included as Vec-inl.h is.
#if defined(PADDLE_GEMM_MICROKERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_GEMM_MICROKERNEL_INL_H
#undef PADDLE_GEMM_MICROKERNEL_INL_H
#else
#define PADDLE_GEMM_MICROKERNEL_INL_H
#endif

#include "paddle/backend/cpu/Vec-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// The vectors across the widest tile. Six rows of them fill three quarters of the registers.
inline constexpr int kTileVecs = HWY_TARGET == HWY_AVX2 ? 2 : 4;

/// A matrix with element (i, j) at `data[i * rowStride + j * columnStride]`.
struct StridedMatrix {
  const float* data = nullptr;
  int64_t rowStride = 0;
  int64_t columnStride = 1;
};

/// The operands of c = a · b. k is the height of b.
struct GemmOperands {
  StridedMatrix a;
  ConstMatrix b;
  OutputView c;
};

/// Where the microkernel finds the panel of b that begins at column j.
enum class PanelLayout {
  kInPlace,  // In those columns of b.
  kPacked,   // Contiguous, at `b.data + j * k`. It is padded, so a tile may overhang c.
};

template <int kRows, int kVecs>
HWY_INLINE void storeTile(const hn::Vec<Floats> (&sums)[kRows][kVecs], const OutputView out) {
#pragma GCC unroll 32
  for (int i = 0; i < kRows * kVecs; ++i) {
    const AllLanes at{i % kVecs * kLanes};
    const Vec sum = sums[i / kVecs][i % kVecs];
    at.store(out.row(i / kVecs), out.accumulates ? at.load(out.row(i / kVecs)) + sum : sum);
  }
}

/// Computes the tile of c at `row` and `column`: `rows` rows, at most `kRows`, of `kVecs` vectors.
template <PanelLayout kLayout, int kRows, int kVecs>
void microkernel(const GemmOperands& p, int64_t row, int64_t rows, int64_t column) {
  if constexpr (kRows > 1) {
    if (rows < kRows) return microkernel<kLayout, kRows - 1, kVecs>(p, row, rows, column);
  }
  constexpr bool kIsPacked = kLayout == PanelLayout::kPacked;
  constexpr int64_t kWidth = kVecs * kLanes;
  if constexpr (kIsPacked) {  // Unlike that of `smallGemm`, this c may not be in cache.
    for (int r = 0; r < kRows; ++r) prefetchRow(p.c.row(row + r) + column, kWidth);
  }

  // The sums stay in registers only if every index is a constant, hence the unrolling.
  hn::Vec<Floats> sums[kRows][kVecs] = {};
  const float* a = p.a.data + row * p.a.rowStride;
  const float* b = p.b.data + (kIsPacked ? column * p.b.rows : column);
  const int64_t bStride = kIsPacked ? kWidth : p.b.stride;
#pragma GCC unroll 2
  for (int64_t i = 0; i < p.b.rows; ++i, a += p.a.columnStride, b += bStride) {
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const auto factor = hn::Set(Floats(), a[r * p.a.rowStride]);
#pragma GCC unroll 8
      for (int v = 0; v < kVecs; ++v)
        sums[r][v] = hn::MulAdd(factor, hn::LoadU(Floats(), b + v * kLanes), sums[r][v]);
    }
  }

  const int64_t width = kIsPacked ? std::min(kWidth, p.c.cols - column) : kWidth;
  const OutputView tile{{p.c.row(row) + column, kRows, width, p.c.stride}, p.c.accumulates};
  if (width == kWidth) return storeTile(sums, tile);
  float buffer[kRows][kWidth];
  storeTile(sums, storeIn({buffer[0], kRows, kWidth}));
  for (int r = 0; r < kRows; ++r) writeRow(tile, r, [&](auto at) { return at.load(buffer[r]); });
}

/// Computes `kVecs` vectors of every row of c, from `column` on.
template <PanelLayout kLayout, int kVecs>
HWY_INLINE void multiplyPanel(const GemmOperands& p, int64_t column) {
  constexpr int kRows = kVecs == 1 ? 8 : 6;
  for (int64_t row = 0, rows = 0; row < p.c.rows; row += rows) {
    // The last two tiles are equally high, since a low one has too few sums to hide their latency.
    const int64_t left = p.c.rows - row;
    rows = left <= kRows ? left : std::min<int64_t>(kRows, (left + 1) / 2);
    microkernel<kLayout, kRows, kVecs>(p, row, rows, column);
  }
}

/// A GEMM whose operands are in cache, and so need no packing. c is a whole number of vectors wide.
template <int kVecs = kTileVecs>
void smallGemm(const GemmOperands& p, int64_t column = 0) {
  for (; column + kVecs * kLanes <= p.c.cols; column += kVecs * kLanes)
    multiplyPanel<PanelLayout::kInPlace, kVecs>(p, column);
  if constexpr (kVecs > 1) smallGemm<kVecs / 2>(p, column);
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
