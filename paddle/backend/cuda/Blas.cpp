#include "paddle/backend/cuda/Blas.h"

#include <cstdio>

#include "paddle/backend/cuda/Kernels.h"
#include "paddle/base/Error.h"
#include "paddle/kernels/Elementwise.h"

namespace paddle::cuda {
namespace {

// With a workspace of its own cuBLAS allocates nothing during a call, so that one can be recorded.
constexpr size_t kWorkspaceBytes = size_t{32} << 20;

void checkBlas(cublasStatus_t status, const char* call) {
  if (status != CUBLAS_STATUS_SUCCESS)
    fail("cuBLAS failed: {}, in {}", cublasGetStatusString(status), call);
}

}  // namespace

Blas::Blas(Queue& queue) : queue_(queue) {
  cublasHandle_t handle = nullptr;
  checkBlas(cublasCreate(&handle), "cublasCreate");
  handle_.reset(handle);
  void* workspace = nullptr;
  PADDLE_CUDA(cudaMalloc(&workspace, kWorkspaceBytes));
  workspace_.reset(workspace);

  // In this order, since setting the stream resets the workspace. The default math has no TF32.
  checkBlas(cublasSetStream(handle, queue.stream()), "cublasSetStream");
  checkBlas(cublasSetWorkspace(handle, workspace, kWorkspaceBytes), "cublasSetWorkspace");
  checkBlas(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH), "cublasSetMathMode");
}

void Blas::Destroyer::operator()(cublasHandle_t handle) const {
  if (const cublasStatus_t status = cublasDestroy(handle); status != CUBLAS_STATUS_SUCCESS) {
    std::fprintf(stderr, "cuBLAS failed: %s, in cublasDestroy\n", cublasGetStatusString(status));
  }
}

void Blas::multiply(const kernel::MatMul& kernel) {
  const auto& [a, transposeA, b, transposeB, c] = kernel;
  const int64_t depth = transposeA ? a.rows : a.cols;
  if (c.size() == 0) return;
  if (depth == 0) return run(kernel::Fill{.value = 0, .y = c}, queue_);

  // cuBLAS is column-major, so it sees every matrix transposed: cᵀ = bᵀ · aᵀ.
  const auto operation = [](bool transpose) { return transpose ? CUBLAS_OP_T : CUBLAS_OP_N; };
  const float one = 1;
  const float kept = c.adds ? 1 : 0;
  checkBlas(
      cublasSgemm_64(handle_.get(), operation(transposeB), operation(transposeA), c.cols, c.rows,
                     depth, &one, b.data, b.stride, a.data, a.stride, &kept, c.data, c.stride),
      "cublasSgemm");
}

}  // namespace paddle::cuda
