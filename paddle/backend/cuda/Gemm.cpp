#include "paddle/backend/cuda/Gemm.h"

#include <cstdio>

#include "paddle/backend/cuda/Kernels.h"
#include "paddle/base/Error.h"
#include "paddle/kernels/Elementwise.h"

namespace paddle::cuda {
namespace {

// With a workspace of its own cuBLAS allocates nothing during a call, so it can be captured.
constexpr size_t kWorkspaceBytes = size_t{32} << 20;

void checkCublas(cublasStatus_t status, const char* call) {
  if (status != CUBLAS_STATUS_SUCCESS)
    fail("cuBLAS failed: {}, in {}", cublasGetStatusString(status), call);
}

}  // namespace

Cublas::Cublas(StreamContext& context) : context_(context) {
  cublasHandle_t handle = nullptr;
  checkCublas(cublasCreate(&handle), "cublasCreate");
  handle_.reset(handle);
  void* workspace = nullptr;
  PADDLE_CUDA(cudaMalloc(&workspace, kWorkspaceBytes));
  workspace_.reset(workspace);

  // In this order, since setting the stream resets the workspace. The default math has no TF32.
  checkCublas(cublasSetStream(handle, context.stream()), "cublasSetStream");
  checkCublas(cublasSetWorkspace(handle, workspace, kWorkspaceBytes), "cublasSetWorkspace");
  checkCublas(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH), "cublasSetMathMode");
}

void Cublas::Destroyer::operator()(cublasHandle_t handle) const {
  if (const cublasStatus_t status = cublasDestroy(handle); status != CUBLAS_STATUS_SUCCESS) {
    std::fprintf(stderr, "cuBLAS failed: %s, in cublasDestroy\n", cublasGetStatusString(status));
  }
}

void Cublas::gemm(const kernel::Gemm& p) {
  if (p.c.size() == 0) return;
  if (p.k() == 0) {
    run(kernel::Fill{.value = 0, .y = p.c}, context_);
  } else {
    // cuBLAS is column-major, so it sees every matrix transposed: cᵀ = bᵀ · aᵀ.
    const auto op = [](bool transpose) { return transpose ? CUBLAS_OP_T : CUBLAS_OP_N; };
    const float alpha = 1;
    const float beta = p.c.accumulates ? 1 : 0;
    checkCublas(cublasSgemm_64(handle_.get(), op(p.transposeB), op(p.transposeA), p.n(), p.m(),
                               p.k(), &alpha, p.b.data, p.b.stride, p.a.data, p.a.stride, &beta,
                               p.c.data, p.c.stride),
                "cublasSgemm");
  }
  if (p.hasEpilogue()) run(p.epilogue(), context_);
}

}  // namespace paddle::cuda
