#pragma once

#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/kernels/Gemm.h"

// Dense matrix multiplication on the CPU. The algorithms add in different orders, so a change to
// any rule here changes the last bits of results.

namespace paddle::cpu {

/// Runs a GEMM and its epilogue, with the algorithm that `chooseGemmAlgorithm` gives.
void gemm(const kernel::Gemm& problem, Blas blas);

enum class GemmAlgorithm {
  kOneDnn,     // dnnl_sgemm
  kOpenBlas,   // cblas_sgemm
  kPrepacked,  // Our microkernel over `packedB`.
  kBlocked,    // Our microkernel over cache blocks of b, which it packs. Not for a transposed b.
};

GemmAlgorithm chooseGemmAlgorithm(const kernel::Gemm& problem, Blas blas);

/// The multiplication alone, without the epilogue. m, n and k must be positive.
void multiplyWith(GemmAlgorithm algorithm, const kernel::Gemm& problem);

// A BLAS packs b in every call. A caller that multiplies by one b many times can pack it once.

/// Whether kPrepacked beats a BLAS for this b.
bool isWorthPacking(const ConstMatrix& b, bool transposeB);
/// The number of floats that `packB` needs.
int64_t packedSize(const ConstMatrix& b, bool transposeB);
/// Writes op(b) in the order in which the microkernel reads it.
void packB(const ConstMatrix& b, bool transposeB, float* packed);

}  // namespace paddle::cpu
