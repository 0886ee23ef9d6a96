#pragma once

#include <cublas_v2.h>

#include "paddle/backend/cuda/StreamContext.h"
#include "paddle/kernels/Gemm.h"

namespace paddle::cuda {

/// GEMM by cuBLAS on one stream, in float32 without TF32.
class Cublas {
 public:
  explicit Cublas(StreamContext& context);

  void gemm(const kernel::Gemm& p);

 private:
  struct Destroyer {
    void operator()(cublasHandle_t handle) const;
  };

  StreamContext& context_;
  Owned<void*, cudaFree> workspace_;
  std::unique_ptr<cublasContext, Destroyer> handle_;
};

}  // namespace paddle::cuda
