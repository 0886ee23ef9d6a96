#pragma once

#include <cublas_v2.h>

#include "paddle/backend/cuda/Queue.h"
#include "paddle/kernels/Gemm.h"

namespace paddle::cuda {

/// cuBLAS on one queue, in plain float32.
class Blas {
 public:
  explicit Blas(Queue& queue);

  void gemm(const kernel::Gemm& p);

 private:
  struct Destroyer {
    void operator()(cublasHandle_t handle) const;
  };

  Queue& queue_;
  Owned<void*, cudaFree> workspace_;
  std::unique_ptr<cublasContext, Destroyer> handle_;
};

}  // namespace paddle::cuda
