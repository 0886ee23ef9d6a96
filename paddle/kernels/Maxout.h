#pragma once

#include <cmath>

#include "paddle/kernels/KernelTraits.h"

// Maxout (Goodfellow et al., 2013) on NHWC images. Each row of a matrix holds the channels of one
// pixel.

namespace paddle::kernel {

/// The index of the first maximum, or of a NaN if there is one.
PADDLE_HOST_DEVICE inline int64_t argmaxOf(const float* numbers, int64_t count) {
  int64_t best = 0;
  for (int64_t i = 1; i < count; ++i)
    best = numbers[i] > numbers[best] || std::isnan(numbers[i]) ? i : best;
  return best;
}

/// The maximum of every `groups` consecutive columns.
struct Maxout {
  int64_t groups = 1;
  ConstMatrix x;
  Matrix y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  int64_t cycles() const { return 2 * groups; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t channel) const {
    const float* numbers = x.row(row) + channel * groups;
    y.row(row)[channel] = numbers[argmaxOf(numbers, groups)];
  }
};

struct MaxoutGradient {
  int64_t groups = 1;
  ConstMatrix x;
  ConstMatrix dy;
  OutputView dx;

  int64_t rows() const { return dy.rows; }
  int64_t cols() const { return dy.cols; }
  int64_t cycles() const { return 4 * groups; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t channel) const {
    const int64_t best = argmaxOf(x.row(row) + channel * groups, groups);
    for (int64_t i = 0; i < groups; ++i)
      dx.write(row, channel * groups + i, i == best ? dy.row(row)[channel] : 0);
  }
};

using MaxoutKernels = List<Maxout, MaxoutGradient>;

}  // namespace paddle::kernel
