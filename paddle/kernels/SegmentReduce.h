#pragma once

#include "paddle/kernels/Kinds.h"
#include "paddle/kernels/LongSums.h"

// Kernels over runs of neighbouring rows.

namespace paddle::kernel {

/// The largest value in each column of each span of rows, and the first row that has it. An empty
/// span gives 0 and the row −1.
struct SegmentMax {
  static constexpr int64_t kColumnsAtOnce = 16;  // A cache line, which a compiler can vectorize.

  ConstMatrix x;
  const int32_t* bounds = nullptr;
  Matrix y;
  MatrixView<int32_t> winners;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return (y.cols + kColumnsAtOnce - 1) / kColumnsAtOnce; }
  PADDLE_PORTABLE void operator()(int64_t span, int64_t part) const {
    const int64_t first = part * kColumnsAtOnce;
    const int64_t count = y.cols - first < kColumnsAtOnce ? y.cols - first : kColumnsAtOnce;
    float* best = y.row(span) + first;
    int32_t* winner = winners.row(span) + first;
    const int32_t begin = bounds[span];
    const int32_t end = bounds[span + 1];
    for (int64_t j = 0; j < count; ++j) {
      best[j] = begin < end ? x.row(begin)[first + j] : 0;
      winner[j] = begin < end ? begin : -1;
    }
    for (int32_t row = begin + 1; row < end; ++row) {
      const float* values = x.row(row) + first;
      for (int64_t j = 0; j < count; ++j) {
        const bool wins = values[j] > best[j];
        winner[j] += wins * (row - winner[j]);
        best[j] = wins ? values[j] : best[j];
      }
    }
  }
};

/// Adds each element of dy to the row of dx that won it.
struct SegmentMaxGradient {
  ConstMatrix dy;
  MatrixView<const int32_t> winners;
  Matrix dx;

  int64_t rows() const { return dy.rows; }
  int64_t cols() const { return dy.cols; }
  PADDLE_PORTABLE void operator()(int64_t span, int64_t column) const {
    const int32_t row = winners.row(span)[column];
    if (row >= 0) dx.row(row)[column] += dy.row(span)[column];
  }
};

/// The winners' rows as floats, with 0 for none.
struct SegmentArgmax {
  MatrixView<const int32_t> winners;
  Matrix y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_PORTABLE void operator()(int64_t span, int64_t column) const {
    const int32_t row = winners.row(span)[column];
    y.row(span)[column] = row < 0 ? 0 : static_cast<float>(row);
  }
};

/// y[t] = Σ filters[j] ∘ x[t + step · j], over the first `reach[t]` filters.
struct RowConvolution {
  ConstMatrix x;
  ConstMatrix filters;
  const int32_t* reach = nullptr;
  int64_t step = 1;
  OutputView y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_PORTABLE void operator()(int64_t t, int64_t column) const {
    const float total = sumOf({0, reach[t]}, [&](int64_t j) {
      return filters.row(j)[column] * x.row(t + step * j)[column];
    });
    y.write(t, column, total);
  }
};

/// The gradient of its filters, for a step of 1.
struct RowConvolutionFilterGradient {
  ConstMatrix x;
  ConstMatrix dy;
  const int32_t* reach = nullptr;
  OutputView dFilters;

  int64_t rows() const { return dFilters.rows; }
  int64_t cols() const { return dFilters.cols; }
  PADDLE_PORTABLE void operator()(int64_t j, int64_t column) const {
    const float total = sumOf({0, x.rows}, [&](int64_t t) {
      return j < reach[t] ? dy.row(t)[column] * x.row(t + j)[column] : 0;
    });
    dFilters.write(j, column, total);
  }
};

using SegmentReduceKernels = List<SegmentMax, SegmentMaxGradient, SegmentArgmax, RowConvolution,
                                  RowConvolutionFilterGradient>;

}  // namespace paddle::kernel
