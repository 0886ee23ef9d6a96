// cuBLAS is column-major, so it sees every matrix transposed, and computes cᵀ = bᵀ · aᵀ.

#include "paddle/backend/cuda/Gemm.h"

#include <bit>
#include "paddle/backend/cuda/Kernels.h"
#include "paddle/base/Error.h"
#include "paddle/kernels/Kernel.h"

#define PADDLE_CUBLAS(name, ...) checkCublas(name(__VA_ARGS__), #name)

namespace paddle::cuda {
namespace {

// With a workspace of its own cuBLAS allocates nothing during a call, so it can be captured.
constexpr size_t kCublasWorkspaceBytes = size_t{32} << 20;

void checkCublas(cublasStatus_t status, const char* call) {
  if (status != CUBLAS_STATUS_SUCCESS)
    fail("cuBLAS failed: {}, in {}", cublasGetStatusString(status), call);
}

template <class Handle, class Create, class... Arguments>
Held<Handle, cublasStatus_t> holdCublas(cublasStatus_t (*destroy)(Handle), Create create,
                                        Arguments... arguments) {
  Handle handle = nullptr;
  checkCublas(create(&handle, arguments...), "creating a handle");
  return {handle, destroy};
}

cublasOperation_t operationOf(bool transpose) { return transpose ? CUBLAS_OP_T : CUBLAS_OP_N; }

cublasComputeType_t computeTypeOf(Precision precision) {
  if (precision == Precision::kBf16) return CUBLAS_COMPUTE_32F_FAST_16BF;
  return precision == Precision::kTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

auto layoutOf(const ConstMatrix& matrix) {
  return holdCublas(cublasLtMatrixLayoutDestroy, cublasLtMatrixLayoutCreate, CUDA_R_32F,
                    matrix.cols, matrix.rows, matrix.stride);
}

/// The largest power of two, up to 256, of which the address is a multiple.
uint32_t alignmentOf(const void* address) {
  return 1U << std::countr_zero(reinterpret_cast<uintptr_t>(address) | 256);
}

}  // namespace

Cublas::Cublas(StreamContext& context)
    : context_(context),
      workspace_(context.stream()),
      handle_(holdCublas(cublasDestroy, cublasCreate)),
      ltHandle_(holdCublas(cublasLtDestroy, cublasLtCreate)) {
  // In this order, since setting the stream resets the workspace. The default math has no TF32.
  PADDLE_CUBLAS(cublasSetStream, handle_.get(), context.stream());
  PADDLE_CUBLAS(cublasSetWorkspace, handle_.get(), workspace_.reserve(kCublasWorkspaceBytes),
                kCublasWorkspaceBytes);
  PADDLE_CUBLAS(cublasSetMathMode, handle_.get(), CUBLAS_DEFAULT_MATH);
}

void Cublas::gemm(const kernel::Gemm& p) {
  if (p.hasEpilogue() && tryWithEpilogue(p)) return;
  gemmBatch(p, {});
  if (p.hasEpilogue()) launch({p.epilogue()}, context_);
}

void Cublas::gemmBatch(const kernel::Gemm& first, const GemmBatch& batch) {
  const kernel::Gemm& p = first;
  const float alpha = 1;
  const float beta = p.c.accumulates ? 1 : 0;
  if (batch.count == 1) {
    return PADDLE_CUBLAS(cublasGemmEx_64, handle_.get(), operationOf(p.transposeB),
                         operationOf(p.transposeA), p.n(), p.m(), p.k(), &alpha, p.b.data,
                         CUDA_R_32F, p.b.stride, p.a.data, CUDA_R_32F, p.a.stride, &beta, p.c.data,
                         CUDA_R_32F, p.c.stride, computeTypeOf(p.precision), CUBLAS_GEMM_DEFAULT);
  }
  PADDLE_CUBLAS(cublasGemmStridedBatchedEx_64, handle_.get(), operationOf(p.transposeB),
                operationOf(p.transposeA), p.n(), p.m(), p.k(), &alpha, p.b.data, CUDA_R_32F,
                p.b.stride, batch.bStride, p.a.data, CUDA_R_32F, p.a.stride, batch.aStride, &beta,
                p.c.data, CUDA_R_32F, p.c.stride, batch.cStride, batch.count,
                computeTypeOf(p.precision), CUBLAS_GEMM_DEFAULT);
}

bool Cublas::tryWithEpilogue(const kernel::Gemm& p) {
  const bool hasRelu = std::holds_alternative<fn::Relu>(p.function);
  if (!hasRelu && !isIdentity(p.function)) return false;

  const auto matmul = holdCublas(cublasLtMatmulDescDestroy, cublasLtMatmulDescCreate,
                                 computeTypeOf(p.precision), CUDA_R_32F);
  const auto describe = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    PADDLE_CUBLAS(cublasLtMatmulDescSetAttribute, matmul.get(), attribute, &value, sizeof(value));
  };
  describe(CUBLASLT_MATMUL_DESC_TRANSA, operationOf(p.transposeB));
  describe(CUBLASLT_MATMUL_DESC_TRANSB, operationOf(p.transposeA));
  describe(CUBLASLT_MATMUL_DESC_BIAS_POINTER, p.bias);
  describe(CUBLASLT_MATMUL_DESC_EPILOGUE, !p.bias   ? CUBLASLT_EPILOGUE_RELU
                                          : hasRelu ? CUBLASLT_EPILOGUE_RELU_BIAS
                                                    : CUBLASLT_EPILOGUE_BIAS);

  const auto preference =
      holdCublas(cublasLtMatmulPreferenceDestroy, cublasLtMatmulPreferenceCreate);
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    PADDLE_CUBLAS(cublasLtMatmulPreferenceSetAttribute, preference.get(), attribute, &value,
                  sizeof(value));
  };
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t{kCublasWorkspaceBytes});
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignmentOf(p.b.data));
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignmentOf(p.a.data));
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignmentOf(p.c.data));
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES,
         std::min(alignmentOf(p.c.data), alignmentOf(p.bias)));

  const auto a = layoutOf(p.a);
  const auto b = layoutOf(p.b);
  const auto c = layoutOf(p.c);
  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  const cublasStatus_t status =
      cublasLtMatmulAlgoGetHeuristic(ltHandle_.get(), matmul.get(), b.get(), a.get(), c.get(),
                                     c.get(), preference.get(), 1, &best, &found);
  if (status != CUBLAS_STATUS_SUCCESS || found == 0) return false;
  const float alpha = 1;
  const float beta = p.c.accumulates ? 1 : 0;
  const cublasStatus_t outcome =
      cublasLtMatmul(ltHandle_.get(), matmul.get(), &alpha, p.b.data, b.get(), p.a.data, a.get(),
                     &beta, p.c.data, c.get(), p.c.data, c.get(), &best.algo, workspace_.data(),
                     kCublasWorkspaceBytes, context_.stream());
  if (outcome == CUBLAS_STATUS_NOT_SUPPORTED) return false;
  checkCublas(outcome, "cublasLtMatmul");
  return true;
}

}  // namespace paddle::cuda
