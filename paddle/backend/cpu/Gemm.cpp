#include "paddle/backend/cpu/Gemm.h"

#include <cblas.h>
#include <dnnl.h>
#include <glog/logging.h>
#include <omp.h>

#include "paddle/backend/cpu/Kernels.h"
#include "paddle/backend/cpu/PartialSums.h"
#include "paddle/kernels/LongSums.h"

namespace paddle::cpu {
namespace {

void oneDnnGemm(const kernel::Gemm& p) {
  omp_set_num_threads(1);  // oneDNN's limit is per thread.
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

/// A library's order of additions may depend on the size of its problem. So it gets tiles of c that
/// are the same for any number of threads.
void libraryGemm(const kernel::Gemm& p, void (*multiply)(const kernel::Gemm&)) {
  constexpr int64_t kSide = 256;
  const int64_t across = divCeil(p.n(), kSide);
  const int64_t count = divCeil(p.m(), kSide) * across;
  parallelFor(count, p.cycles() / static_cast<double>(count), [&](Range tiles) {
    for (int64_t i = tiles.begin; i < tiles.end; ++i) {
      const int64_t top = i / across * kSide;
      const int64_t left = i % across * kSide;
      const kernel::Gemm tile =
          p.tile({top, std::min(top + kSide, p.m())}, {left, std::min(left + kSide, p.n())});
      multiply(tile);
      if (tile.hasEpilogue()) run(tile.epilogue());
    }
  });
}

void gemmWithoutSplitK(const kernel::Gemm& p, Blas blas) {
  if (p.packedB) return packedGemm(p);
  if (blas == Blas::kOpenBlas) return libraryGemm(p, openBlasGemm);
  // For a few rows, packing b takes longer than the product. oneDNN reads it in place.
  const bool isSkinny = (p.m() < 4 || p.n() == 1) && p.k() <= kLongSum;
  if (blas == Blas::kOneDnn || isSkinny) return libraryGemm(p, oneDnnGemm);
  packedGemm(p);
}

/// Split-K is for the gradient of a small weight over many rows, whose tiles are too few to share,
/// and for a k so large that one float32 sum would lose accuracy.
int64_t splitKChunks(const kernel::Gemm& p) {
  if (p.packedB) return 1;
  const int64_t maxLength = p.k() > kLongColumn ? 2 * kLongSum : p.k();
  return chunkCount(p.k(), 1024, maxLength, p.transposeA ? maxChunksOfWeight(p.c.size()) : 1);
}

void splitKGemm(const kernel::Gemm& p, int64_t chunks, Blas blas) {
  PartialSums sums(chunks, p.c.size());
  sums.computeNested(p.k(), p.cycles() / static_cast<double>(p.k()), [&](Range inner, float* part) {
    gemmWithoutSplitK({.a = p.transposeA ? p.a.rowRange(inner) : p.a.columnRange(inner),
                       .transposeA = p.transposeA,
                       .b = p.transposeB ? p.b.columnRange(inner) : p.b.rowRange(inner),
                       .transposeB = p.transposeB,
                       .c = storeIn({part, p.m(), p.n()}),
                       .precision = p.precision},
                      blas);
  });
  sums.writeTotal(p.c);
}

}  // namespace

void gemm(const kernel::Gemm& problem, Blas blas) {
  if (problem.c.size() == 0) return;
  if (problem.k() == 0) {
    run(kernel::Fill{.value = 0, .y = problem.c});
  } else if (const int64_t chunks = splitKChunks(problem); chunks > 1) {
    splitKGemm(problem, chunks, blas);
  } else {
    return gemmWithoutSplitK(problem, blas);
  }
  if (problem.hasEpilogue()) run(problem.epilogue());
}

}  // namespace paddle::cpu
