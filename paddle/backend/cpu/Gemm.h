#pragma once

#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/kernels/Gemm.h"

// Dense matrix multiplication on the CPU. The algorithms add in different orders, so the choice
// among them depends only on the problem, and never on the number of threads.

namespace paddle::cpu {

/// Runs a GEMM and its epilogue on the current thread pool.
void gemm(const kernel::Gemm& problem, Blas blas = Blas::kBuiltIn);

/// A matrix with element (i, j) at `data[rowOffsets[i] + columnOffsets[j]]`, such as the windows of
/// a convolution.
struct IndirectMatrix {
  const float* data = nullptr;
  const int64_t* rowOffsets = nullptr;
  const int64_t* columnOffsets = nullptr;

  IndirectMatrix from(int64_t i, int64_t j) const {
    return {data, rowOffsets + i, columnOffsets + j};
  }
  int64_t rowOffset(int64_t i) const { return rowOffsets[i]; }
  int64_t columnOffset(int64_t j) const { return columnOffsets[j]; }
};

/// Our own algorithm, for a positive m, n and k. Threads divide c into tiles, and an element's bits
/// depend only on its row of a and its column of b. With `indirectA`, `problem.a` gives only a
/// shape.
void packedGemm(const kernel::Gemm& problem, const IndirectMatrix* indirectA = nullptr);

// `packedGemm` packs b in every call. A caller that multiplies by one b many times can pack it
// once.

/// The number of floats that `packB` needs.
int64_t packedSize(const ConstMatrix& b, bool transposeB, Precision precision);
/// Writes op(b) in the order in which the microkernel of that precision reads it.
void packB(const ConstMatrix& b, bool transposeB, Precision precision, float* packed);

/// The FLOP/s of bare multiply-adds on the current thread pool. It takes about 50 ms to measure.
double measurePeakFlops();

}  // namespace paddle::cpu
