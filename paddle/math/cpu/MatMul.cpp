#include <cblas.h>
#include <dnnl.h>
#include <glog/logging.h>

#include "paddle/math/cpu/Kernels.h"
#include "paddle/math/kernels/Elementwise.h"
#include "paddle/math/kernels/Products.h"

namespace paddle::cpu {

void run(const kernel::MatMul& kernel, Blas blas) {
  const auto& [a, transposeA, b, transposeB, c] = kernel;
  const int64_t depth = transposeA ? a.rows : a.cols;
  if (c.size() == 0) return;
  if (depth == 0) return run(kernel::Fill{.value = 0, .y = c});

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

}  // namespace paddle::cpu
