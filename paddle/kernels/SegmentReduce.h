#pragma once

#include "paddle/kernels/KernelTraits.h"

// Max pooling over segments of consecutive rows. Sums and averages of segments are a CsrMatmul.

namespace paddle::kernel {

/// The max and the argmax of each column over each segment. The argmax is the first row that has
/// the max. An empty segment gives 0 and the row −1.
struct SegmentMax {
  static constexpr int64_t kColumnsAtOnce = 16;  // A cache line, which a compiler can vectorize.

  ConstMatrix x;
  const int32_t* offsets = nullptr;
  Matrix y;
  MatrixView<int32_t> argmax;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return (y.cols + kColumnsAtOnce - 1) / kColumnsAtOnce; }
  int64_t cycles() const { return kColumnsAtOnce * x.rows / (y.rows + 1); }
  PADDLE_HOST_DEVICE void operator()(int64_t segment, int64_t part) const {
    const int64_t first = part * kColumnsAtOnce;
    const int64_t count = y.cols - first < kColumnsAtOnce ? y.cols - first : kColumnsAtOnce;
    float* best = y.row(segment) + first;
    int32_t* bestRow = argmax.row(segment) + first;
    const int32_t begin = offsets[segment];
    const int32_t end = offsets[segment + 1];
    for (int64_t j = 0; j < count; ++j) {
      best[j] = begin < end ? x.row(begin)[first + j] : 0;
      bestRow[j] = begin < end ? begin : -1;
    }
    for (int32_t row = begin + 1; row < end; ++row) {
      const float* values = x.row(row) + first;
      for (int64_t j = 0; j < count; ++j) {
        const bool isLarger = values[j] > best[j];
        bestRow[j] += isLarger * (row - bestRow[j]);
        best[j] = isLarger ? values[j] : best[j];
      }
    }
  }
};

/// Adds each element of dy to the row of dx that is its argmax.
struct SegmentMaxGradient {
  ConstMatrix dy;
  MatrixView<const int32_t> argmax;
  Matrix dx;

  int64_t rows() const { return dy.rows; }
  int64_t cols() const { return dy.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t segment, int64_t column) const {
    const int32_t row = argmax.row(segment)[column];
    if (row >= 0) dx.row(row)[column] += dy.row(segment)[column];
  }
};

/// The argmax as floats, with 0 for an empty segment.
struct SegmentArgmax {
  MatrixView<const int32_t> argmax;
  Matrix y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t segment, int64_t column) const {
    const int32_t row = argmax.row(segment)[column];
    y.row(segment)[column] = row < 0 ? 0 : static_cast<float>(row);
  }
};

using SegmentReduceKernels = List<SegmentMax, SegmentMaxGradient, SegmentArgmax>;

}  // namespace paddle::kernel
