#pragma once

#include "paddle/kernels/KernelTraits.h"
#include "paddle/kernels/LongSums.h"

namespace paddle::kernel {

/// The row (lookahead) convolution of Deep Speech 2 (Amodei et al., 2015): y[t] = Σ filters[j] ∘
/// x[t + step · j], over the first `lengths[t]` filters.
struct RowConvolution {
  ConstMatrix x;
  ConstMatrix filters;
  const int32_t* lengths = nullptr;
  int64_t step = 1;
  OutputView y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  int64_t cycles() const { return 2 * filters.rows; }
  PADDLE_HOST_DEVICE void operator()(int64_t t, int64_t column) const {
    const float total = sumOf({0, lengths[t]}, [&](int64_t j) {
      return filters.row(j)[column] * x.row(t + step * j)[column];
    });
    y.write(t, column, total);
  }
};

/// The gradient of its filters, for a step of 1.
struct RowConvolutionFilterGradient {
  ConstMatrix x;
  ConstMatrix dy;
  const int32_t* lengths = nullptr;
  OutputView dFilters;

  int64_t rows() const { return dFilters.rows; }
  int64_t cols() const { return dFilters.cols; }
  int64_t cycles() const { return 2 * x.rows; }
  PADDLE_HOST_DEVICE void operator()(int64_t j, int64_t column) const {
    const float total = sumOf({0, x.rows}, [&](int64_t t) {
      return j < lengths[t] ? dy.row(t)[column] * x.row(t + j)[column] : 0;
    });
    dFilters.write(j, column, total);
  }
};

using SequenceConvolutionKernels = List<RowConvolution, RowConvolutionFilterGradient>;

}  // namespace paddle::kernel
