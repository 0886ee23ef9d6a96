#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>

#include "paddle/backend/cuda/StreamContext.h"
#include "paddle/kernels/Gemm.h"

namespace paddle::cuda {

/// Whether the launch of a GEMM would cost more than cuBLAS's speed saves. Gemm.cuh then runs it.
inline bool isSmall(const kernel::Gemm& p) {
  return p.k() <= 4096 && p.c.size() * p.k() <= (p.isInLoop ? 1 << 25 : 1 << 20);
}

/// How far apart the operands of a batch of GEMMs lie.
struct GemmBatch {
  int64_t count = 1;
  int64_t aStride = 0;
  int64_t bStride = 0;
  int64_t cStride = 0;
};

/// GEMM by cuBLAS on one stream. m, n and k must be positive.
class Cublas {
 public:
  explicit Cublas(StreamContext& context);

  void gemm(const kernel::Gemm& p);
  /// It ignores the epilogue.
  void gemmBatch(const kernel::Gemm& first, const GemmBatch& batch);

 private:
  /// Runs the GEMM with its bias and ReLU in cuBLASLt's epilogue, if that has an algorithm for it.
  bool tryWithEpilogue(const kernel::Gemm& p);

  StreamContext& context_;
  Workspace workspace_;
  Held<cublasHandle_t, cublasStatus_t> handle_;
  Held<cublasLtHandle_t, cublasStatus_t> ltHandle_;
};

}  // namespace paddle::cuda
