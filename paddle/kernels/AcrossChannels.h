#pragma once

#include <cmath>

#include "paddle/kernels/Kinds.h"
#include "paddle/kernels/ResponseNorm.h"

// Each row of a matrix holds the channels of one cell. Where there is a `computeOne`, a GPU has a
// thread call it for each number of the result, and the CPU takes a vector of channels at a time.

namespace paddle::kernel {

/// The channels that exist, from `below` under `channel` to `above` over it.
PADDLE_PORTABLE inline Range channelsAround(int64_t channel, int64_t below, int64_t above,
                                            int64_t channels) {
  return {std::max<int64_t>(channel - below, 0), std::min(channel + above + 1, channels)};
}

template <class Real = float>
PADDLE_PORTABLE Real responseBase(const LrnSettings& norm, const ConstMatrix& x, int64_t cell,
                                  int64_t channel) {
  const Range window = channelsAround(channel, (norm.size - 1) / 2, norm.size / 2, x.cols);
  Real squares = 0;
  for (int64_t j = window.begin; j < window.end; ++j)
    squares += Real{x.row(cell)[j]} * x.row(cell)[j];
  return 1 + norm.scale * squares;
}

struct Lrn {
  /// Beyond it a base, or a power of one, may overflow a float.
  static constexpr float kLargestBase = 0x1p80F;

  LrnSettings norm;
  ConstMatrix x;
  Matrix y;

  PADDLE_PORTABLE void computeOne(int64_t cell, int64_t c) const {
    const float own = x.row(cell)[c];
    if (const float base = responseBase(norm, x, cell, c); base <= kLargestBase) {
      y.row(cell)[c] = own * std::pow(base, -norm.power);
    } else {
      const double factor = std::pow(responseBase<double>(norm, x, cell, c), double{-norm.power});
      y.row(cell)[c] = static_cast<float>(own * factor);
    }
  }
};

/// dx[c] = dy[c] · base[c]^−power − 2 · scale · power · x[c] · Σ dy[j] · y[j] / base[j], over the
/// channels j whose window holds c.
struct LrnGradient {
  LrnSettings norm;
  ConstMatrix x;
  ConstMatrix y;
  ConstMatrix dy;
  OutputView dx;

  PADDLE_PORTABLE void computeOne(int64_t cell, int64_t c) const {
    const Range readers = channelsAround(c, norm.size / 2, (norm.size - 1) / 2, x.cols);
    float sum = 0;
    for (int64_t j = readers.begin; j < readers.end; ++j)
      sum += dy.row(cell)[j] * y.row(cell)[j] / responseBase(norm, x, cell, j);
    const float direct = dy.row(cell)[c] * std::pow(responseBase(norm, x, cell, c), -norm.power);
    dx.write(cell, c, direct - 2 * norm.scale * norm.power * x.row(cell)[c] * sum);
  }
};

/// The place of the first maximum of so many numbers, or of a NaN among them.
PADDLE_PORTABLE inline int64_t winnerOf(const float* numbers, int64_t count) {
  int64_t best = 0;
  for (int64_t i = 1; i < count; ++i)
    best = numbers[i] > numbers[best] || std::isnan(numbers[i]) ? i : best;
  return best;
}

/// The maximum of each run of `groups` columns.
struct Maxout {
  int64_t groups = 1;
  ConstMatrix x;
  Matrix y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t run) const {
    const float* numbers = x.row(row) + run * groups;
    y.row(row)[run] = numbers[winnerOf(numbers, groups)];
  }
};

struct MaxoutGradient {
  int64_t groups = 1;
  ConstMatrix x;
  ConstMatrix dy;
  OutputView dx;

  int64_t rows() const { return dy.rows; }
  int64_t cols() const { return dy.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t run) const {
    const int64_t winner = winnerOf(x.row(row) + run * groups, groups);
    for (int64_t i = 0; i < groups; ++i)
      dx.write(row, run * groups + i, i == winner ? dy.row(row)[run] : 0);
  }
};

using AcrossChannelsKernels = List<Lrn, LrnGradient, Maxout, MaxoutGradient>;

}  // namespace paddle::kernel
