// GEMM in the manner of Goto and van de Geijn (2008). A block of b is packed into panels that stay
// in the L2 cache. A few rows of a stay in L1, and the microkernel multiplies them by each panel.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/PackedGemm.cpp"
#include <hwy/foreach_target.h>

#include <chrono>
#include <cstring>

#include "paddle/backend/cpu/Bf16Gemm.h"
#include "paddle/backend/cpu/Gemm.h"
#include "paddle/backend/cpu/GemmMicrokernel-inl.h"
#include "paddle/backend/cpu/GemmTiles.h"
#include "paddle/backend/cpu/Scratch.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// A panel is so many columns of b, with its rows contiguous. The last is padded with zeros.
constexpr int64_t kPanelWidth = kTileVecs * kLanes;
constexpr int64_t kMaxBlockK = 256;
constexpr int64_t kFloatsInBlockOfB = 96 << 10;
constexpr int64_t kBlockM = 16 * kTileRows;

int64_t panelWidth() { return kPanelWidth; }

void packColumns(ConstMatrix b, float* packed) {
  constexpr int64_t kRowsAtOnce = 8;
  forEachBlock({0, b.rows}, kRowsAtOnce, [&](Range rows) {
    for (int64_t j = 0; j < b.cols; j += kPanelWidth) {
      for (int64_t i = rows.begin; i < rows.end; ++i) {
        float* to = packed + j * b.rows + i * kPanelWidth;
        prefetchRow(b.row(i + kRowsAtOnce) + j, kPanelWidth);
        if (j + kPanelWidth <= b.cols) {
          write(to, kPanelWidth, false, [&](auto at) { return at.load(b.row(i) + j); });
        } else {
          std::fill_n(to, kPanelWidth, 0.F);
          std::copy(b.row(i) + j, b.row(i) + b.cols, to);
        }
      }
    }
  });
}

/// Packs bᵀ, so a panel comes from rows of b.
void packRows(ConstMatrix b, float* packed) {
  const int64_t k = b.cols;
  if (b.rows % kPanelWidth != 0)
    std::fill_n(packed + b.rows / kPanelWidth * kPanelWidth * k, kPanelWidth * k, 0.F);
  forEachBlock({0, b.rows}, 4, [&](Range rows) {
    float* to = packed + rows.begin / kPanelWidth * kPanelWidth * k + rows.begin % kPanelWidth;
    int64_t i = 0;
    for (; rows.size() == 4 && i + 4 <= k; i += 4) {
      __builtin_prefetch(b.row(rows.begin + 8 + i / 4 % 4) + i / 16 * 16);
      transpose4x4(b.row(rows.begin) + i, b.stride, to + i * kPanelWidth, kPanelWidth);
    }
    for (; i < k; ++i) {
      for (int64_t j = 0; j < rows.size(); ++j) to[i * kPanelWidth + j] = b.row(rows.begin + j)[i];
    }
  });
}

/// Packs those rows and columns of op(b).
void packBlock(const ConstMatrix& b, bool transposeB, Range inner, Range columns, float* packed) {
  if (transposeB) return packRows(b.rowRange(columns).columnRange(inner), packed);
  packColumns(b.rowRange(inner).columnRange(columns), packed);
}

/// Packs aᵀ for the tiles that `forEachTileRow` gives: each is k × kTileRows, and contiguous.
void packTransposedA(ConstMatrix a, float* packed) {
  constexpr int64_t kRowsAtOnce = 8;
  forEachBlock({0, a.rows}, kRowsAtOnce, [&](Range inner) {
    for (int64_t i = inner.begin; i < inner.end; ++i)
      prefetchRow(a.row(i + 2 * kRowsAtOnce), a.cols);
    float* tile = packed;
    forEachTileRow(a.cols, kTileRows, [&](Range rows) {
      withConstant<kTileRows>(rows.size(), [&]<int kHeight>() {
        for (int64_t i = inner.begin; i < inner.end; ++i)
          std::memcpy(tile + i * kTileRows, a.row(i) + rows.begin, kHeight * sizeof(float));
      });
      tile += a.rows * kTileRows;
    });
  });
}

/// A block of b, packed or in place.
struct Panels {
  ConstMatrix first;
  int64_t step;  // From one panel to the next.
};

/// One row of tiles. Meanwhile the rows of a for the next are prefetched, a line with each tile.
template <int kRows, class A>
HWY_NOINLINE void multiplyPanels(A a, Panels b, OutputView c) {
  constexpr int64_t kFloatsPerLine = 16;
  int64_t fetched = 0;
  for (int64_t j = 0; j < c.cols; j += kPanelWidth, b.first.data += b.step) {
    if constexpr (std::is_same_v<A, StridedMatrix>) {
      if (a.columnStride == 1 && fetched < b.first.rows) {
        for (int r = 0; r < kRows; ++r)
          prefetchRow(a.data + a.rowOffset(kRows + r) + fetched, kFloatsPerLine);
        fetched += kFloatsPerLine;
      }
    }
    const OutputView tile = c.columnRange({j, std::min(j + kPanelWidth, c.cols)});
    for (int r = 0; r < kRows; ++r) prefetchRow(tile.row(r), kPanelWidth);
    if (tile.cols > kPanelWidth / 2) {
      microkernel<kRows, kTileVecs>(a, b.first, tile);
    } else {
      microkernel<kRows, kTileVecs / 2>(a, b.first, tile);
    }
  }
}

/// `aOf(rows)` gives the rows of a for each row of tiles, in order.
template <class AOf>
HWY_INLINE void multiplyRows(const AOf& aOf, const Panels& b, const OutputView& c) {
  forEachTileRow(c.rows, kTileRows, [&](Range rows) {
    withConstant<kTileRows>(
        rows.size(), [&]<int kRows>() { multiplyPanels<kRows>(aOf(rows), b, c.rowRange(rows)); });
  });
}

/// A matrix whose rows are this close together is as good as packed.
bool isCompact(const ConstMatrix& matrix) { return matrix.stride <= 64; }

/// Those rows and columns of op(b). `memory` is for packing them.
Panels panelsOf(const kernel::Gemm& p, Range inner, Range columns, float* memory) {
  if (p.packedB) {
    const float* first = p.packedB + columns.begin * p.k() + inner.begin * kPanelWidth;
    return {{first, inner.size(), kPanelWidth}, p.k() * kPanelWidth};
  }
  if (!p.transposeB && isCompact(p.b) && columns.size() % kPanelWidth == 0)
    return {p.b.rowRange(inner).columnRange(columns), kPanelWidth};
  packBlock(p.b, p.transposeB, inner, columns, memory);
  return {{memory, inner.size(), kPanelWidth}, inner.size() * kPanelWidth};
}

/// The depth of a block. It sets the order of the additions, and so depends only on k.
int64_t blockDepth(int64_t k) { return divCeil(k, divCeil(k, kMaxBlockK)); }

int64_t maxPanelsInBlock(int64_t k) {
  return std::min<int64_t>(1024, kFloatsInBlockOfB / blockDepth(k)) / kPanelWidth;
}

/// Computes one tile of c, whose columns are whole panels that fit one block.
void multiplyBlock(const kernel::Gemm& p, const IndirectMatrix* indirectA, Range allRows,
                   Range columns) {
  const int64_t depth = blockDepth(p.k());
  const bool packsA = p.transposeA && !isCompact(p.a);
  const Scratch blockOfB(p.packedB ? 0 : depth * hwy::RoundUpTo(columns.size(), kPanelWidth));
  const Scratch blockOfA(packsA ? depth * kBlockM : 0);
  const StridedMatrix a =
      p.transposeA ? StridedMatrix{p.a.data, 1, p.a.stride} : StridedMatrix{p.a.data, p.a.stride};
  forEachBlock({0, p.k()}, depth, [&](Range inner) {
    const Panels b = panelsOf(p, inner, columns, blockOfB.data());
    forEachBlock(allRows, kBlockM, [&](Range rows) {
      const OutputView c{p.c.rowRange(rows).columnRange(columns),
                         p.c.accumulates || inner.begin > 0};
      if (indirectA) {
        multiplyRows(
            [&](Range own) { return indirectA->from(rows.begin + own.begin, inner.begin); }, b, c);
      } else if (packsA) {
        packTransposedA(p.a.rowRange(inner).columnRange(rows), blockOfA.data());
        int64_t tile = 0;
        multiplyRows(
            [&](Range) {
              return StridedMatrix{blockOfA.data() + tile++ * inner.size() * kTileRows, 1,
                                   kTileRows};
            },
            b, c);
      } else {
        multiplyRows([&](Range own) { return a.from(rows.begin + own.begin, inner.begin); }, b, c);
      }
      if (inner.end < p.k() || !p.hasEpilogue()) return;
      run(kernel::Unary{p.function, c, p.bias ? p.bias + columns.begin : nullptr, storeIn(c)});
    });
  });
}

/// Runs multiply-adds that depend on nothing in memory, and returns how many FLOPs they were.
int64_t spinOnMultiplyAdds() {
  constexpr int kChains = 12;
  constexpr int kRounds = 1 << 13;
  volatile float opaque = 0.5F;
  const Vec factor = float{opaque};
  hn::Vec<Floats> sums[kChains];
  for (auto& sum : sums) sum = Vec(float{opaque}).raw;
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = mulAdd(sum, factor, factor).raw;
  }
  for (const auto& sum : sums) opaque = sumOfLanes(sum);
  return 2 * kLanes * kChains * kRounds;
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
namespace {

HWY_EXPORT(panelWidth);
HWY_EXPORT(maxPanelsInBlock);
HWY_EXPORT(packBlock);
HWY_EXPORT(multiplyBlock);
HWY_EXPORT(spinOnMultiplyAdds);

}  // namespace

void packedGemm(const kernel::Gemm& p, const IndirectMatrix* indirectA) {
  if (bf16::isUsedFor(p.precision, p.n(), p.k())) return bf16::gemm(p, indirectA);
  const auto multiply = [&](Range rows, Range columns) {
    HWY_DYNAMIC_DISPATCH(multiplyBlock)(p, indirectA, rows, columns);
  };
  forEachGemmTile(p, HWY_DYNAMIC_DISPATCH(panelWidth)(),
                  HWY_DYNAMIC_DISPATCH(maxPanelsInBlock)(p.k()), multiply);
}

int64_t packedSize(const ConstMatrix& b, bool transposeB, Precision precision) {
  const auto [k, n] = transposeB ? std::pair(b.cols, b.rows) : std::pair(b.rows, b.cols);
  if (bf16::isUsedFor(precision, n, k)) return bf16::packedSize(n, k);
  return hwy::RoundUpTo(n, HWY_DYNAMIC_DISPATCH(panelWidth)()) * k;
}

void packB(const ConstMatrix& b, bool transposeB, Precision precision, float* packed) {
  const int64_t k = transposeB ? b.cols : b.rows;
  const int64_t n = transposeB ? b.rows : b.cols;
  if (bf16::isUsedFor(precision, n, k)) return bf16::packB(b, transposeB, packed);
  const auto pack = [&](Range columns) {
    HWY_DYNAMIC_DISPATCH(packBlock)(b, transposeB, {0, k}, columns, packed + columns.begin * k);
  };
  parallelFor(n, k * kCopyCycles, pack, HWY_DYNAMIC_DISPATCH(panelWidth)());
}

double measurePeakFlops() {
  using Clock = std::chrono::steady_clock;
  double best = 0;
  for (int round = 0; round < 20; ++round) {
    std::atomic<int64_t> flops = 0;
    const Clock::time_point start = Clock::now();
    parallelTasks(parallelThreads(), [&](int) {
      while (Clock::now() - start < std::chrono::microseconds(2500))
        flops += HWY_DYNAMIC_DISPATCH(spinOnMultiplyAdds)();
    });
    const std::chrono::duration<double> time = Clock::now() - start;
    best = std::max(best, static_cast<double>(flops) / time.count());
  }
  return best;
}

}  // namespace paddle::cpu
#endif
