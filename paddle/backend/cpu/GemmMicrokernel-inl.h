// Small matrix products whose factors are in cache, and so are read where they lie. It is included
// as Vec-inl.h is.
#if defined(PADDLE_GEMM_MICROKERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_GEMM_MICROKERNEL_INL_H
#undef PADDLE_GEMM_MICROKERNEL_INL_H
#else
#define PADDLE_GEMM_MICROKERNEL_INL_H
#endif

#include "paddle/backend/cpu/Vec-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// A matrix with any steps between its rows and its columns: it may be transposed.
struct Strided {
  const float* data = nullptr;
  int64_t rowStep = 0;
  int64_t columnStep = 1;
};

/// c = a · b, where a row of c is whole vectors.
struct SmallProduct {
  Strided a;
  ConstMatrix b;
  OutputView c;
};

/// The tile of c that starts at `row` and `at`. It has `rows` rows, and those are at most `kRows`.
template <int kRows, int kVecs>
void multiplyTile(const SmallProduct& p, int64_t row, int64_t rows, AllLanes at) {
  if constexpr (kRows > 1) {
    if (rows < kRows) return multiplyTile<kRows - 1, kVecs>(p, row, rows, at);
  }
  // Only constant indices let the sums stay in registers.
  hn::Vec<Floats> sums[kRows][kVecs] = {};
  const float* a = p.a.data + row * p.a.rowStep;
  const float* b = p.b.data;
  for (int64_t i = 0; i < p.b.rows; ++i, a += p.a.columnStep, b += p.b.stride) {
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const Vec factor = a[r * p.a.rowStep];
#pragma GCC unroll 8
      for (int v = 0; v < kVecs; ++v)
        sums[r][v] = hn::MulAdd(factor.raw, at.load(b + v * kLanes).raw, sums[r][v]);
    }
  }

  const OutputView c = p.c;
#pragma GCC unroll 32
  for (int i = 0; i < kRows * kVecs; ++i) {
    float* place = c.row(row + i / kVecs) + i % kVecs * kLanes;
    const Vec sum = sums[i / kVecs][i % kVecs];
    at.store(place, c.adds ? at.load(place) + sum : sum);
  }
}

template <int kVecs>
HWY_INLINE void multiplyStrip(const SmallProduct& p, AllLanes at) {
  constexpr int kRows = kVecs == 1 ? 8 : 6;
  for (int64_t row = 0, rows = 0; row < p.c.rows; row += rows) {
    // The last two share what is left, since a low tile waits for its own sums.
    const int64_t left = p.c.rows - row;
    rows = left <= kRows ? left : std::min<int64_t>(kRows, (left + 1) / 2);
    multiplyTile<kRows, kVecs>(p, row, rows, at);
  }
}

/// The widest tile's sums fill three quarters of the vector registers.
template <int kVecs = HWY_TARGET == HWY_AVX2 ? 2 : 4>
void multiplySmall(const SmallProduct& p, int64_t column = 0) {
  for (; column + kVecs * kLanes <= p.c.cols; column += kVecs * kLanes)
    multiplyStrip<kVecs>(p, AllLanes{column});
  if constexpr (kVecs > 1) multiplySmall<kVecs / 2>(p, column);
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
