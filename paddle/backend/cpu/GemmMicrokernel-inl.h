// The GEMM microkernel, which keeps a tile of c in registers while it runs over k (Goto and van de
// Geijn, 2008). PackedGemm.cpp and Winograd.cpp share it. It is included as Vec-inl.h is.
#if defined(PADDLE_GEMM_MICROKERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_GEMM_MICROKERNEL_INL_H
#undef PADDLE_GEMM_MICROKERNEL_INL_H
#else
#define PADDLE_GEMM_MICROKERNEL_INL_H
#endif

#include <cstring>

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

  StridedMatrix from(int64_t i, int64_t j) const {
    return {data + rowOffset(i) + columnOffset(j), rowStride, columnStride};
  }
  int64_t rowOffset(int64_t i) const { return i * rowStride; }
  int64_t columnOffset(int64_t j) const { return j * columnStride; }
};

/// The rows of the tallest tile.
inline constexpr int kTileRows = 6;

/// c = a · b for one tile of c, where k is the height of b. All `kVecs` vectors of b's rows are
/// read, but c may be narrower. Each element is one chain of multiply-adds, whatever the tile.
/// A is StridedMatrix or IndirectMatrix.
template <int kRows, int kVecs, class A>
HWY_INLINE void microkernel(A a, ConstMatrix b, OutputView c) {
  constexpr int64_t kWidth = kVecs * kLanes;
  // The sums stay in registers only if every index is a constant, hence the unrolling.
  hn::Vec<Floats> sums[kRows][kVecs] = {};
  const float* rows[kRows];
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) rows[r] = a.data + a.rowOffset(r);
#pragma GCC unroll 2
  for (int64_t i = 0; i < b.rows; ++i, b.data += b.stride) {
    const int64_t column = a.columnOffset(i);
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const auto factor = hn::Set(Floats(), rows[r][column]);
#pragma GCC unroll 8
      for (int v = 0; v < kVecs; ++v)
        sums[r][v] = hn::MulAdd(factor, hn::LoadU(Floats(), b.data + v * kLanes), sums[r][v]);
    }
  }

  const auto store = [&](const OutputView& out) {
#pragma GCC unroll 32
    for (int i = 0; i < kRows * kVecs; ++i) {
      const AllLanes at{i % kVecs * kLanes};
      const Vec sum = sums[i / kVecs][i % kVecs];
      at.store(out.row(i / kVecs), out.accumulates ? at.load(out.row(i / kVecs)) + sum : sum);
    }
  };
  if (HWY_LIKELY(c.cols == kWidth)) return store(c);
  float buffer[kRows][kWidth];
  store(storeIn({buffer[0], kRows, kWidth}));
  for (int r = 0; r < kRows; ++r) {
    for (int64_t j = 0; j < c.cols; ++j) c.write(r, j, buffer[r][j]);
  }
}

/// Calls `body.template operator()<number>()`, for a positive number of at most `kMax`.
template <int kMax, class Body>
HWY_INLINE void withConstant(int64_t number, const Body& body) {
  if constexpr (kMax > 1) {
    if (number < kMax) return withConstant<kMax - 1>(number, body);
  }
  body.template operator()<kMax>();
}

/// Calls `body(Range)` for the rows of each tile. The last two are equally high, since a low one
/// has too few sums to hide their latency.
template <class Body>
HWY_INLINE void forEachTileRow(int64_t rows, int64_t height, const Body& body) {
  for (int64_t row = 0, count = 0; row < rows; row += count) {
    const int64_t left = rows - row;
    count = left <= height ? left : std::min(height, (left + 1) / 2);
    body(Range{row, row + count});
  }
}

HWY_INLINE void transpose4x4(const float* from, int64_t stride, float* to, int64_t toStride) {
  using Four = float __attribute__((vector_size(16)));
  Four rows[4];
  for (int i = 0; i < 4; ++i) std::memcpy(&rows[i], from + i * stride, sizeof(Four));
  const Four low01 = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
  const Four high01 = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
  const Four low23 = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
  const Four high23 = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
  const Four columns[4] = {__builtin_shufflevector(low01, low23, 0, 1, 4, 5),
                           __builtin_shufflevector(low01, low23, 2, 3, 6, 7),
                           __builtin_shufflevector(high01, high23, 0, 1, 4, 5),
                           __builtin_shufflevector(high01, high23, 2, 3, 6, 7)};
  for (int j = 0; j < 4; ++j) std::memcpy(to + j * toStride, &columns[j], sizeof(Four));
}

/// A GEMM whose operands are in cache, and so need no packing. c is a whole number of vectors wide.
template <int kVecs = kTileVecs>
void smallGemm(StridedMatrix a, ConstMatrix b, OutputView c) {
  constexpr int kRows = kVecs == 1 ? 8 : kTileRows;
  constexpr int64_t kWidth = kVecs * kLanes;
  const int64_t whole = c.cols / kWidth * kWidth;
  forEachTileRow(c.rows, kRows, [&](Range rows) {
    withConstant<kRows>(rows.size(), [&]<int kHeight>() {
      for (int64_t j = 0; j < whole; j += kWidth) {
        microkernel<kHeight, kVecs>(
            a.from(rows.begin, 0), b.columnRange({j, j + kWidth}),
            {{c.row(rows.begin) + j, kHeight, kWidth, c.stride}, c.accumulates});
      }
    });
  });
  if constexpr (kVecs > 1) {
    if (whole < c.cols)
      smallGemm<kVecs / 2>(a, b.columnRange({whole, c.cols}), c.columnRange({whole, c.cols}));
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
