#include "paddle/backend/cpu/Gemm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Gemm.cpp"
#include <cblas.h>
#include <dnnl.h>
#include <glog/logging.h>
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>

#include <cstring>

#include "paddle/backend/cpu/BlockedSums.h"
#include "paddle/backend/cpu/GemmMicrokernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

// A packed b is a list of contiguous k × kPanelWidth panels. The last is padded with zeros.
constexpr int64_t kPanelWidth = kTileVecs * kLanes;

int64_t panelWidth() { return kPanelWidth; }

void packPanels(const ConstMatrix& b, bool transposeB, float* packed) {
  const int64_t k = transposeB ? b.cols : b.rows;
  const int64_t n = transposeB ? b.rows : b.cols;
  const int64_t whole = n / kPanelWidth * kPanelWidth;
  if (whole < n) std::fill_n(packed + whole * k, k * kPanelWidth, 0.F);
  const auto addressOf = [&](int64_t i, int64_t j) {
    return packed + (j - j % kPanelWidth) * k + i * kPanelWidth + j % kPanelWidth;
  };
  if (!transposeB) {
    for (int64_t i = 0; i < k; ++i) {
      for (int64_t j = 0; j < whole; j += kPanelWidth)
        std::memcpy(addressOf(i, j), b.row(i) + j, sizeof(float) * kPanelWidth);
      std::copy(b.row(i) + whole, b.row(i) + n, addressOf(i, whole));
    }
    return;
  }
  constexpr int64_t kLine = 16;  // The transpose reads one cache line from each row of b at a time.
  for (int64_t column = 0; column < n; column += kPanelWidth) {
    for (int64_t first = 0; first < k; first += kLine) {
      for (int64_t j = column; j < std::min(column + kPanelWidth, n); ++j) {
        float* to = addressOf(0, j);
        for (int64_t i = first; i < std::min(first + kLine, k); ++i)
          to[i * kPanelWidth] = b.row(j)[i];
      }
    }
  }
}

void multiplyPanels(const StridedMatrix& a, const float* packed, int64_t k, const OutputView& c) {
  const GemmOperands operands{a, {packed, k, c.cols}, c};
  for (int64_t column = 0; column < c.cols; column += kPanelWidth)
    multiplyPanel<PanelLayout::kPacked, kTileVecs>(operands, column);
}

void prepackedGemm(const kernel::Gemm& p) {
  const StridedMatrix a =
      p.transposeA ? StridedMatrix{p.a.data, 1, p.a.stride} : StridedMatrix{p.a.data, p.a.stride};
  multiplyPanels(a, p.packedB, p.k(), p.c);
}

void blockedGemm(const kernel::Gemm& p) {
  // A panel stays in the L1 cache, and the blocks of a and b in L2.
  constexpr int64_t kBlockM = 48;
  constexpr int64_t kBlockN = 512;
  constexpr int64_t kBlockK = 192;
  thread_local const auto blockOfA = hwy::AllocateAligned<float>(kBlockK * kBlockM);
  thread_local const auto blockOfB = hwy::AllocateAligned<float>(kBlockK * kBlockN);
  forEachBlock(p.n(), kBlockN, [&](Range columns) {
    forEachBlock(p.k(), kBlockK, [&](Range inner) {
      packPanels(p.b.rowRange(inner).columnRange(columns), false, blockOfB.get());
      forEachBlock(p.m(), kBlockM, [&](Range rows) {
        const OutputView c{p.c.rowRange(rows).columnRange(columns),
                           p.c.accumulates || inner.begin > 0};
        if (!p.transposeA) {
          const StridedMatrix a{p.a.row(rows.begin) + inner.begin, p.a.stride};
          return multiplyPanels(a, blockOfB.get(), inner.size(), c);
        }
        for (int64_t i = 0; i < inner.size(); ++i)
          std::copy_n(p.a.row(inner.begin + i) + rows.begin, rows.size(), &blockOfA[i * kBlockM]);
        multiplyPanels({blockOfA.get(), 1, kBlockM}, blockOfB.get(), inner.size(), c);
      });
    });
  });
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
namespace {

HWY_EXPORT(panelWidth);
HWY_EXPORT(packPanels);
HWY_EXPORT(prepackedGemm);
HWY_EXPORT(blockedGemm);

void oneDnnGemm(const kernel::Gemm& p) {
  const float beta = p.c.accumulates ? 1 : 0;
  CHECK_EQ(dnnl_sgemm(p.transposeA ? 'T' : 'N', p.transposeB ? 'T' : 'N', p.m(), p.n(), p.k(), 1,
                      p.a.data, p.a.stride, p.b.data, p.b.stride, beta, p.c.data, p.c.stride),
           dnnl_success);
}

void openBlasGemm(const kernel::Gemm& p) {
  const auto op = [](bool transpose) { return transpose ? CblasTrans : CblasNoTrans; };
  const auto narrow = [](int64_t size) { return static_cast<blasint>(size); };
  const float beta = p.c.accumulates ? 1 : 0;
  cblas_sgemm(CblasRowMajor, op(p.transposeA), op(p.transposeB), narrow(p.m()), narrow(p.n()),
              narrow(p.k()), 1, p.a.data, narrow(p.a.stride), p.b.data, narrow(p.b.stride), beta,
              p.c.data, narrow(p.c.stride));
}

/// Split-K, for a k so large that a float32 sum would lose accuracy. The parts add up in double.
void splitKGemm(const kernel::Gemm& p, Blas blas) {
  sumByBlocks(p.k(), p.c, [&](Range inner, const Matrix& partialSum) {
    const kernel::Gemm part{.a = p.transposeA ? p.a.rowRange(inner) : p.a.columnRange(inner),
                            .transposeA = p.transposeA,
                            .b = p.transposeB ? p.b.columnRange(inner) : p.b.rowRange(inner),
                            .transposeB = p.transposeB,
                            .c = storeIn(partialSum)};
    multiplyWith(chooseGemmAlgorithm(part, blas), part);
  });
}

}  // namespace

// The epilogue is a pass of its own. A BLAS cannot fuse it, and inside the microkernel the compiler
// would contract an activation's arithmetic differently, so the bits would depend on the algorithm.
void gemm(const kernel::Gemm& problem, Blas blas) {
  if (problem.c.size() == 0) return;
  if (problem.k() == 0) {
    run(kernel::Fill{.value = 0, .y = problem.c});
  } else if (problem.k() > kLongColumn) {
    splitKGemm(problem, blas);
  } else {
    multiplyWith(chooseGemmAlgorithm(problem, blas), problem);
  }
  if (problem.hasEpilogue()) run(problem.epilogue());
}

GemmAlgorithm chooseGemmAlgorithm(const kernel::Gemm& problem, Blas blas) {
  if (problem.packedB) return GemmAlgorithm::kPrepacked;
  if (blas == Blas::kOpenBlas) return GemmAlgorithm::kOpenBlas;

  // With AVX2, oneDNN leaves b unpacked unless both m and n are large. Rows that lie a multiple of
  // 1 KB apart then evict each other from the cache, which can halve its speed.
  const bool rowsAlias =
      !problem.transposeB && problem.b.stride % 256 == 0 && problem.k() >= 64 && problem.m() >= 48;
  // Asked once, since CPUID is slow on a virtual machine.
  static const bool hasAvx2AtBest = (hwy::SupportedTargets() & (HWY_AVX3 | HWY_AVX2)) == HWY_AVX2;
  return rowsAlias && hasAvx2AtBest ? GemmAlgorithm::kBlocked : GemmAlgorithm::kOneDnn;
}

void multiplyWith(GemmAlgorithm algorithm, const kernel::Gemm& problem) {
  switch (algorithm) {
    case GemmAlgorithm::kOneDnn: return oneDnnGemm(problem);
    case GemmAlgorithm::kOpenBlas: return openBlasGemm(problem);
    case GemmAlgorithm::kPrepacked: return HWY_DYNAMIC_DISPATCH(prepackedGemm)(problem);
    case GemmAlgorithm::kBlocked: return HWY_DYNAMIC_DISPATCH(blockedGemm)(problem);
  }
}

bool isWorthPacking(const ConstMatrix& b, bool transposeB) {
  constexpr int64_t kMinN = 16;    // A narrower panel is mostly padding.
  constexpr int64_t kMaxK = 2048;  // A taller panel, of over 512 KB, falls out of the cache.
  return (transposeB ? b.rows : b.cols) >= kMinN && (transposeB ? b.cols : b.rows) <= kMaxK;
}

int64_t packedSize(const ConstMatrix& b, bool transposeB) {
  const int64_t width = HWY_DYNAMIC_DISPATCH(panelWidth)();
  const int64_t panels = hwy::DivCeil(transposeB ? b.rows : b.cols, width);
  return panels * width * (transposeB ? b.cols : b.rows);
}

void packB(const ConstMatrix& b, bool transposeB, float* packed) {
  HWY_DYNAMIC_DISPATCH(packPanels)(b, transposeB, packed);
}

}  // namespace paddle::cpu
#endif
