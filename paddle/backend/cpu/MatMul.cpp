#include <cblas.h>
#include <dnnl.h>
#include <glog/logging.h>
#include <hwy/targets.h>

#include "paddle/backend/cpu/BlockedSums.h"
#include "paddle/backend/cpu/Kernels.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Products.h"

namespace paddle::cpu {
namespace {

/// With AVX2, oneDNN reads b in place unless both sides of c are long. Rows that lie a multiple of
/// 1 KB apart then evict each other from the cache, which can halve its speed.
bool isSlowInOneDnn(const kernel::MatMul& k) {
  // Asking the processor takes long on a virtual machine.
  static const bool hasAvx2AtBest = (hwy::SupportedTargets() & (HWY_AVX3 | HWY_AVX2)) == HWY_AVX2;
  return !k.transposeB && k.b.stride % 256 == 0 && k.b.rows >= 64 && k.c.rows >= 48 &&
         hasAvx2AtBest;
}

int64_t depthOf(const kernel::MatMul& k) { return k.transposeA ? k.a.rows : k.a.cols; }

void multiplyInFloat(const kernel::MatMul& kernel, Blas blas) {
  const auto& [a, transposeA, b, transposeB, c] = kernel;
  const int64_t depth = depthOf(kernel);
  if (blas == Blas::kOneDnn && isSlowInOneDnn(kernel)) return multiplyInBlocks(kernel);

  const float kept = c.adds ? 1 : 0;
  if (blas == Blas::kOneDnn) {
    CHECK_EQ(dnnl_sgemm(transposeA ? 'T' : 'N', transposeB ? 'T' : 'N', c.rows, c.cols, depth, 1,
                        a.data, a.stride, b.data, b.stride, kept, c.data, c.stride),
             dnnl_success);
  } else {
    const auto n = [](int64_t size) { return static_cast<blasint>(size); };
    cblas_sgemm(CblasRowMajor, transposeA ? CblasTrans : CblasNoTrans,
                transposeB ? CblasTrans : CblasNoTrans, n(c.rows), n(c.cols), n(depth), 1, a.data,
                n(a.stride), b.data, n(b.stride), kept, c.data, n(c.stride));
  }
}

}  // namespace

void run(const kernel::MatMul& kernel, Blas blas) {
  const int64_t depth = depthOf(kernel);
  if (kernel.c.size() == 0) return;
  if (depth == 0) return run(kernel::Fill{.value = 0, .y = kernel.c});
  if (depth <= kLongColumn) return multiplyInFloat(kernel, blas);
  sumByBlocks(depth, kernel.c, [&](Range terms, const Matrix& part) {
    kernel::MatMul block = kernel;
    block.a = kernel.transposeA ? kernel.a.rowRange(terms) : kernel.a.columnRange(terms);
    block.b = kernel.transposeB ? kernel.b.columnRange(terms) : kernel.b.rowRange(terms);
    block.c = storeIn(part);
    multiplyInFloat(block, blas);
  });
}

}  // namespace paddle::cpu
