#pragma once

#include "paddle/kernels/KernelTraits.h"
#include "paddle/kernels/LongSums.h"

// Batched matrix-vector products, with one small matrix for each row of the batch. A row of
// `matrices` is a K × M matrix, a row of `u` has K numbers, and a row of `v` has M. Each of the
// first three kernels computes one of these from the other two, so they are each other's gradients.

namespace paddle::kernel {

/// matrix = u · vᵀ
struct BatchedOuter {
  ConstMatrix u;
  ConstMatrix v;
  OutputView matrices;

  int64_t rows() const { return matrices.rows; }
  int64_t cols() const { return u.cols; }
  int64_t cycles() const { return v.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t k) const {
    const float scale = u.row(row)[k];
    for (int64_t j = 0; j < v.cols; ++j) matrices.write(row, k * v.cols + j, scale * v.row(row)[j]);
  }
};

/// u = matrix · v
struct BatchedMatVec {
  ConstMatrix v;
  ConstMatrix matrices;
  OutputView u;

  int64_t rows() const { return u.rows; }
  int64_t cols() const { return u.cols; }
  int64_t cycles() const { return v.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t k) const {
    const float* matrixRow = matrices.row(row) + k * v.cols;
    u.write(row, k, dotProduct(v.row(row), matrixRow, v.cols));
  }
};

/// v = uᵀ · matrix
struct BatchedVecMat {
  ConstMatrix u;
  ConstMatrix matrices;
  OutputView v;

  int64_t rows() const { return v.rows; }
  int64_t cols() const { return v.cols; }
  int64_t cycles() const { return 2 * u.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t j) const {
    const float total = sumOf(
        {0, u.cols}, [&](int64_t k) { return u.row(row)[k] * matrices.row(row)[k * v.cols + j]; });
    v.write(row, j, total);
  }
};

/// The circular convolution of each row: y[i] = Σ filter[j] · x[(i + step · (j − center)) mod the
/// width of x].
struct CircularConvolution {
  ConstMatrix x;
  ConstMatrix filter;
  int64_t center = 0;
  int64_t step = 1;
  OutputView y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  int64_t cycles() const { return 10 * filter.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t i) const {
    const float total = sumOf({0, filter.cols}, [&](int64_t j) {
      const int64_t at = (i + step * (j - center)) % x.cols;
      return filter.row(row)[j] * x.row(row)[at < 0 ? at + x.cols : at];
    });
    y.write(row, i, total);
  }
};

using BatchedMatmulKernels = List<BatchedOuter, BatchedMatVec, BatchedVecMat, CircularConvolution>;

}  // namespace paddle::kernel
