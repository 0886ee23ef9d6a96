// The blocking is that of PackedGemm.cpp. Packing a block also rounds it.

#include "paddle/backend/cpu/Bf16Gemm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Bf16Gemm.cpp"
#include <hwy/foreach_target.h>

#include <bit>

#include "paddle/backend/cpu/GemmMicrokernel-inl.h"
#include "paddle/backend/cpu/GemmTiles.h"
#include "paddle/backend/cpu/Scratch.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE::in_bf16 {

using bf16::kPanelWidth;

constexpr int64_t kBlockM = 96;
constexpr int64_t kMaxBlockK = 512;
constexpr int64_t kDepthStep = 2 * bf16::kTileSide;
constexpr uint32_t kHighHalf = 0xFFFF0000;

/// The pairs that hold so many numbers, with their padding.
inline int64_t paddedPairs(int64_t k) { return divCeil(k, kDepthStep) * bf16::kTileSide; }

/// Rounds to the nearest bf16, ties to even, in the high half.
HWY_INLINE uint32_t rounded(float x) {
  const auto bits = std::bit_cast<uint32_t>(x);
  constexpr uint32_t kNan = 0x7FC00000;
  const bool isNan = static_cast<int32_t>(bits & 0x7FFFFFFF) > 0x7F800000;
  return isNan ? kNan : (bits + 0x7FFF + (bits >> 16 & 1)) & kHighHalf;
}

HWY_INLINE float pairOf(float first, float second) {
  return std::bit_cast<float>(rounded(first) >> 16 | rounded(second));
}

/// Pairs the neighbours within each row of x, and fills the rest of `to`'s row with zeros.
inline void pairColumns(ConstMatrix x, Matrix to) {
  const int64_t whole = x.cols / 2;
  for (int64_t i = 0; i < x.rows; ++i) {
    const float* from = x.row(i);
    float* pairs = to.row(i);
    prefetchRow(x.row(i + 2), x.cols);
#pragma omp simd
    for (int64_t j = 0; j < whole; ++j) pairs[j] = pairOf(from[2 * j], from[2 * j + 1]);
    std::fill(pairs + whole, pairs + to.cols, 0.F);
    if (x.cols % 2 != 0) pairs[whole] = pairOf(from[x.cols - 1], 0);
  }
}

/// Pairs each even row of x with the next, and fills the other rows of `to` with zeros.
inline void pairRows(ConstMatrix x, Matrix to) {
  for (int64_t i = 0; i < to.rows; ++i) {
    float* pairs = to.row(i);
    if (2 * i + 1 < x.rows) {
      const float* first = x.row(2 * i);
      const float* second = x.row(2 * i + 1);
      prefetchRow(x.row(2 * i + 8), x.cols);
      prefetchRow(x.row(2 * i + 9), x.cols);
#pragma omp simd
      for (int64_t j = 0; j < x.cols; ++j) pairs[j] = pairOf(first[j], second[j]);
    } else {
      for (int64_t j = 0; j < x.cols; ++j)
        pairs[j] = 2 * i < x.rows ? pairOf(x.row(2 * i)[j], 0) : 0;
    }
  }
}

inline void transpose(ConstMatrix x, Matrix to) {
  forEachBlock({0, x.rows}, 4, [&](Range rows) {
    int64_t j = 0;
    for (; rows.size() == 4 && j + 4 <= x.cols; j += 4)
      transpose4x4(x.row(rows.begin) + j, x.stride, to.row(j) + rows.begin, to.stride);
    for (; j < x.cols; ++j) {
      for (int64_t i = rows.begin; i < rows.end; ++i) to.row(j)[i] = x.row(i)[j];
    }
  });
}

/// Packs op(b) as panels of `paddedPairs(k)` × kPanelWidth.
void packPanels(ConstMatrix b, bool transposeB, float* packed) {
  const int64_t pairs = paddedPairs(transposeB ? b.cols : b.rows);
  const Scratch memory(transposeB ? kPanelWidth * pairs : 0);
  forEachBlock({0, transposeB ? b.rows : b.cols}, kPanelWidth, [&](Range columns) {
    const Matrix panel{packed + columns.begin * pairs, pairs, columns.size(), kPanelWidth};
    if (columns.size() < kPanelWidth) std::fill_n(panel.data, pairs * kPanelWidth, 0.F);
    if (!transposeB) return pairRows(b.columnRange(columns), panel);
    const Matrix paired{memory.data(), columns.size(), pairs};
    pairColumns(b.rowRange(columns), paired);
    transpose(paired, panel);
  });
}

/// Packs op(a) as rows of pairs.
inline void packRowsOfA(ConstMatrix a, bool transposeA, Matrix to) {
  if (!transposeA) return pairColumns(a, to);
  const Scratch memory(to.size());
  const Matrix paired{memory.data(), to.cols, to.rows};
  pairRows(a, paired);
  transpose(paired, to);
}

/// Copies the corner of a matrix whose offsets ascend.
inline void gather(const IndirectMatrix& x, Matrix to) {
  constexpr int64_t kRun = 16;
  for (int64_t i = 0; i < to.rows; ++i) {
    const float* row = x.data + x.rowOffset(i);
    for (int64_t j = 0; j < to.cols;) {
      if (j + kRun <= to.cols && x.columnOffset(j + kRun - 1) - x.columnOffset(j) == kRun - 1) {
        std::memcpy(to.row(i) + j, row + x.columnOffset(j), kRun * sizeof(float));
        j += kRun;
      } else {
        to.row(i)[j] = row[x.columnOffset(j)];
        ++j;
      }
    }
  }
}

inline void packIndirectA(const IndirectMatrix& a, int64_t depth, Matrix to) {
  const bool hasContiguousColumns = to.rows > 1 && a.rowOffset(1) == a.rowOffset(0) + 1;
  const Scratch memory(to.rows * depth);
  const Matrix block = hasContiguousColumns ? Matrix{memory.data(), depth, to.rows}
                                            : Matrix{memory.data(), to.rows, depth};
  gather(hasContiguousColumns ? IndirectMatrix{a.data, a.columnOffsets, a.rowOffsets} : a, block);
  packRowsOfA(block, hasContiguousColumns, to);
}

/// What the instructions compute, for tests on processors without them.
void emulatedMicrokernel(ConstMatrix a, const float* b, OutputView c) {
  const auto first = [](float pair) {
    return std::bit_cast<float>(std::bit_cast<uint32_t>(pair) << 16);
  };
  const auto second = [](float pair) {
    return std::bit_cast<float>(std::bit_cast<uint32_t>(pair) & kHighHalf);
  };
  for (int64_t i = 0; i < c.rows; ++i) {
    float sums[kPanelWidth] = {};
    for (int64_t l = 0; l < a.cols; ++l) {
      const float x = a.row(i)[l];
      const float* y = b + l * kPanelWidth;
      for (int64_t j = 0; j < kPanelWidth; ++j)
        sums[j] = sums[j] + second(x) * second(y[j]) + first(x) * first(y[j]);
    }
    for (int64_t j = 0; j < c.cols; ++j) c.write(i, j, sums[j]);
  }
}

void multiplyTile(const kernel::Gemm& p, const IndirectMatrix* indirectA, Range allRows,
                  Range columns) {
  const bf16::Microkernel native = bf16::nativeMicrokernel();
  const bf16::Microkernel multiply = native ? native : emulatedMicrokernel;
  const int64_t depth = 2 * paddedPairs(divCeil(p.k(), divCeil(p.k(), kMaxBlockK)));
  const Scratch blockOfB(p.packedB ? 0 : bf16::packedSize(columns.size(), depth));
  const Scratch blockOfA(kBlockM * depth / 2);
  forEachBlock({0, p.k()}, depth, [&](Range inner) {
    const int64_t pairs = paddedPairs(inner.size());
    const int64_t panelHeight = p.packedB ? paddedPairs(p.k()) : pairs;
    const float* b = blockOfB.data();
    if (p.packedB) {
      b = p.packedB + columns.begin * panelHeight + inner.begin / 2 * kPanelWidth;
    } else {
      packPanels(p.transposeB ? p.b.rowRange(columns).columnRange(inner)
                              : p.b.rowRange(inner).columnRange(columns),
                 p.transposeB, blockOfB.data());
    }
    forEachBlock(allRows, kBlockM, [&](Range rows) {
      const Matrix a{blockOfA.data(), rows.size(), pairs};
      if (indirectA) {
        packIndirectA(indirectA->from(rows.begin, inner.begin), inner.size(), a);
      } else {
        packRowsOfA(p.transposeA ? p.a.rowRange(inner).columnRange(rows)
                                 : p.a.rowRange(rows).columnRange(inner),
                    p.transposeA, a);
      }
      const OutputView c{p.c.rowRange(rows).columnRange(columns),
                         p.c.accumulates || inner.begin > 0};
      forEachBlock({0, c.cols}, kPanelWidth, [&](Range panel) {
        multiply(a.columnRange({0, divCeil(inner.size(), 2)}), b + panel.begin * panelHeight,
                 c.columnRange(panel));
      });
      if (inner.end < p.k() || !p.hasEpilogue()) return;
      run(kernel::Unary{p.function, c, p.bias ? p.bias + columns.begin : nullptr, storeIn(c)});
    });
  });
}

}  // namespace paddle::cpu::HWY_NAMESPACE::in_bf16

namespace paddle::cpu::HWY_NAMESPACE {
using in_bf16::multiplyTile;
using in_bf16::packPanels;
}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {

HWY_EXPORT(packPanels);
HWY_EXPORT(multiplyTile);

void bf16::gemm(const kernel::Gemm& p, const IndirectMatrix* indirectA) {
  constexpr int64_t kPanelsInBlock = 6;  // 384 kB, at the greatest depth.
  forEachGemmTile(p, kPanelWidth, kPanelsInBlock, [&](Range rows, Range columns) {
    HWY_DYNAMIC_DISPATCH(multiplyTile)(p, indirectA, rows, columns);
  });
}

int64_t bf16::packedSize(int64_t n, int64_t k) {
  return divCeil(n, kPanelWidth) * kPanelWidth * divCeil(k, 2 * kTileSide) * kTileSide;
}

void bf16::packB(const ConstMatrix& b, bool transposeB, float* packed) {
  const int64_t k = transposeB ? b.cols : b.rows;
  const auto pack = [&](Range columns) {
    HWY_DYNAMIC_DISPATCH(packPanels)
    (transposeB ? b.rowRange(columns) : b.columnRange(columns), transposeB,
     packed + packedSize(columns.begin, k));
  };
  parallelFor(transposeB ? b.rows : b.cols, k * kCopyCycles, pack, kPanelWidth);
}

}  // namespace paddle::cpu
#endif
