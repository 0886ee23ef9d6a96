// cuBLAS and cuBLASLt, for float32 matrices.

#include <cblas.h>
#include <cublasLt.h>
#include <cublas_v2.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <vector>

#include "paddle/backend/tests/emulator/Emulator.h"

using namespace paddle::emulator;

struct cublasContext {
  cudaStream_t stream = nullptr;
};

namespace {

/// A column-major matrix.
struct Layout {
  int64_t rows;
  int64_t cols;
  int64_t stride;

  int64_t extent() const { return stride * (cols - 1) + rows; }
};

struct Operand {
  const float* data;
  Layout layout;
  cublasOperation_t operation = CUBLAS_OP_N;

  int64_t rows() const { return operation == CUBLAS_OP_N ? layout.rows : layout.cols; }
  int64_t cols() const { return operation == CUBLAS_OP_N ? layout.cols : layout.rows; }
  CBLAS_TRANSPOSE transposition() const {
    return operation == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
  }

  /// A copy in the format of the tensor cores, rounded to the nearest.
  std::vector<float> rounded(cublasComputeType_t type) const {
    const int dropped = type == CUBLAS_COMPUTE_32F_FAST_16BF   ? 16
                        : type == CUBLAS_COMPUTE_32F_FAST_TF32 ? 13
                                                               : 0;
    std::vector<float> copy(data, data + layout.extent());
    for (float& x : copy) {
      if (dropped > 0 && std::isfinite(x))
        x = std::bit_cast<float>((std::bit_cast<uint32_t>(x) + (1U << (dropped - 1))) >>
                                 dropped << dropped);
    }
    return copy;
  }
};

struct Matmul {
  Operand a;
  Operand b;
  Operand c;
  float alpha;
  float beta;
  cublasComputeType_t type;

  Matmul(Operand left, Operand right, Operand result, const void* scale, const void* kept,
         cublasComputeType_t computeType)
      : a(left),
        b(right),
        c(result),
        alpha(*static_cast<const float*>(scale)),
        beta(*static_cast<const float*>(kept)),
        type(computeType) {
    require(a.rows() == c.rows() && b.cols() == c.cols() && a.cols() == b.rows() && a.cols() > 0,
            "the shapes of a GEMM do not fit");
    require(c.data != a.data && c.data != b.data, "a GEMM in place");
    for (const Operand& operand : {a, b, c}) {
      require(operand.layout.stride >= operand.layout.rows, "a leading dimension is too small");
      requireOnGpu(operand.data, operand.layout.extent() * sizeof(float), "an operand of a GEMM");
    }
  }

  float* result() const { return const_cast<float*>(c.data); }

  void operator()() const {
    cblas_sgemm(CblasColMajor, a.transposition(), b.transposition(), c.rows(), c.cols(), a.cols(),
                alpha, a.rounded(type).data(), a.layout.stride, b.rounded(type).data(),
                b.layout.stride, beta, result(), c.layout.stride);
  }
};

Operand operandOf(const void* data, cublasOperation_t operation, int64_t rows, int64_t cols,
                  int64_t stride, int64_t offset = 0) {
  if (operation != CUBLAS_OP_N) std::swap(rows, cols);
  return {static_cast<const float*>(data) + offset, {rows, cols, stride}, operation};
}

/// A descriptor or a preference of cuBLASLt.
struct Attributes {
  cublasStatus_t set(int name, const void* value, size_t bytes, size_t expected) {
    if (bytes != expected) return CUBLAS_STATUS_INVALID_VALUE;
    std::memcpy(&(values[name] = 0), value, bytes);
    return CUBLAS_STATUS_SUCCESS;
  }

  std::map<int, uint64_t> values;
};

template <class T, class Handle>
cublasStatus_t create(Handle* handle, T value) {
  *handle = reinterpret_cast<Handle>(new T(std::move(value)));
  return CUBLAS_STATUS_SUCCESS;
}

template <class T>
T& behind(void* handle) {
  return *static_cast<T*>(handle);
}

template <class T>
cublasStatus_t destroy(void* handle) {
  delete &behind<T>(handle);
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

const char* cublasGetStatusString(cublasStatus_t) { return "an emulated error"; }
cublasStatus_t cublasCreate(cublasHandle_t* handle) { return create(handle, cublasContext()); }
cublasStatus_t cublasDestroy(cublasHandle_t handle) { return destroy<cublasContext>(handle); }
cublasStatus_t cublasSetWorkspace(cublasHandle_t, void*, size_t) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmStridedBatchedEx_64(cublasHandle_t handle, cublasOperation_t onA,
                                             cublasOperation_t onB, int64_t m, int64_t n, int64_t k,
                                             const void* alpha, const void* a, cudaDataType,
                                             int64_t lda, long long strideA, const void* b,
                                             cudaDataType, int64_t ldb, long long strideB,
                                             const void* beta, void* c, cudaDataType, int64_t ldc,
                                             long long strideC, int64_t count,
                                             cublasComputeType_t type, cublasGemmAlgo_t) {
  const auto held = lock();
  std::vector<Matmul> batch;
  for (int64_t i = 0; i < count; ++i) {
    batch.emplace_back(operandOf(a, onA, m, k, lda, i * strideA),
                       operandOf(b, onB, k, n, ldb, i * strideB),
                       operandOf(c, CUBLAS_OP_N, m, n, ldc, i * strideC), alpha, beta, type);
  }
  enqueueLaunch("cuBLAS", handle->stream, [batch] {
    for (const Matmul& matmul : batch) matmul();
  });
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx_64(cublasHandle_t handle, cublasOperation_t onA, cublasOperation_t onB,
                               int64_t m, int64_t n, int64_t k, const void* alpha, const void* a,
                               cudaDataType aType, int64_t lda, const void* b, cudaDataType bType,
                               int64_t ldb, const void* beta, void* c, cudaDataType cType,
                               int64_t ldc, cublasComputeType_t type, cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx_64(handle, onA, onB, m, n, k, alpha, a, aType, lda, 0, b, bType,
                                       ldb, 0, beta, c, cType, ldc, 0, 1, type, algorithm);
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) { return create(handle, 0); }
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy<int>(handle); }

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType,
                                          uint64_t rows, uint64_t cols, int64_t stride) {
  return create(layout, Layout{static_cast<int64_t>(rows), static_cast<int64_t>(cols), stride});
}
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return destroy<Layout>(layout);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* matmul, cublasComputeType_t type,
                                        cudaDataType_t) {
  return create(matmul, Attributes{{{CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, type}}});
}
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t matmul) {
  return destroy<Attributes>(matmul);
}
cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t matmul,
                                              cublasLtMatmulDescAttributes_t name,
                                              const void* value, size_t bytes) {
  return behind<Attributes>(matmul).set(name, value, bytes,
                                        name == CUBLASLT_MATMUL_DESC_BIAS_POINTER ? 8 : 4);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return create(preference, Attributes());
}
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return destroy<Attributes>(preference);
}
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t name,
                                                    const void* value, size_t bytes) {
  return behind<Attributes>(preference)
      .set(name, value, bytes, name == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES ? 8 : 4);
}

// It has no algorithm for a third of the widths. Its one algorithm needs all the alignment that it
// was promised.
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int,
                                              cublasLtMatmulHeuristicResult_t results[],
                                              int* found) {
  *found = behind<Layout>(d).rows % 3 == 0 ? 0 : 1;
  for (int i = 0; i < 4; ++i) {
    results->algo.data[i] =
        behind<Attributes>(preference)
            .values.try_emplace(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES + i, 256)
            .first->second;
  }
  return *found > 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t descriptor, const void* alpha,
                              const void* a, cublasLtMatrixLayout_t aLayout, const void* b,
                              cublasLtMatrixLayout_t bLayout, const void* beta, const void* c,
                              cublasLtMatrixLayout_t, void* d, cublasLtMatrixLayout_t dLayout,
                              const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                              size_t workspaceBytes, cudaStream_t stream) {
  const auto held = lock();
  require(c == d, "only a matmul in place is emulated");
  requireOnGpu(workspace, workspaceBytes, "cuBLASLt's workspace");
  const std::array<const void*, 4> operands{a, b, c, d};
  for (int i = 0; i < 4; ++i)
    require(reinterpret_cast<uintptr_t>(operands[i]) % algorithm->data[i] == 0,
            "an operand is less aligned than was promised");

  auto& given = behind<Attributes>(descriptor).values;
  const Matmul matmul({static_cast<const float*>(a), behind<Layout>(aLayout),
                       cublasOperation_t(given[CUBLASLT_MATMUL_DESC_TRANSA])},
                      {static_cast<const float*>(b), behind<Layout>(bLayout),
                       cublasOperation_t(given[CUBLASLT_MATMUL_DESC_TRANSB])},
                      {static_cast<const float*>(d), behind<Layout>(dLayout)}, alpha, beta,
                      cublasComputeType_t(given[CUBLASLT_MATMUL_DESC_COMPUTE_TYPE]));
  const uint64_t epilogue = given[CUBLASLT_MATMUL_DESC_EPILOGUE];
  const auto* bias = std::bit_cast<const float*>(given[CUBLASLT_MATMUL_DESC_BIAS_POINTER]);
  if (epilogue & CUBLASLT_EPILOGUE_BIAS)
    requireOnGpu(bias, matmul.c.rows() * sizeof(float), "the bias");
  enqueueLaunch("cuBLASLt", stream, [=] {
    matmul();
    for (int64_t j = 0; j < matmul.c.cols(); ++j) {
      for (int64_t i = 0; i < matmul.c.rows(); ++i) {
        float& x = matmul.result()[j * matmul.c.layout.stride + i];
        if (epilogue & CUBLASLT_EPILOGUE_BIAS) x += bias[i];
        if (epilogue & CUBLASLT_EPILOGUE_RELU) x = std::fmax(x, 0.F);
      }
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
