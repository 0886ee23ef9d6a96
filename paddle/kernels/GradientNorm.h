#pragma once

#include <span>

#include "paddle/kernels/SparseRowGrad.h"

// The L2 norm of all gradients together, for clipping (Pascanu, Mikolov and Bengio, 2013). The
// squares are summed in double, since those of an exploding gradient overflow a float.

namespace paddle {

/// One parameter of a SquareDense.
struct DenseSquares {
  static constexpr int64_t kChunk = 8192;

  Range gradients;  // Its range in `SquareDense::gradients`.
  Range elements;   // From a multiple of `kChunk` on.
  int64_t firstSum = 0;

  PADDLE_HOST_DEVICE int64_t chunks() const { return (elements.size() + kChunk - 1) / kChunk; }
  PADDLE_HOST_DEVICE Range chunk(int64_t index) const {
    const int64_t first = elements.begin + index * kChunk;
    return {first, elements.end - first < kChunk ? elements.end : first + kChunk};
  }
};

/// The factor that brings a vector's norm down to `limit`, or 1 if it is within that.
PADDLE_HOST_DEVICE inline float clipFactor(double squaredNorm, double limit) {
  return squaredNorm > limit * limit ? static_cast<float>(limit / std::sqrt(squaredNorm)) : 1;
}

namespace kernel {

/// Adds up each parameter's gradients, and writes the sum of squares of each chunk of the result.
struct SquareDense {
  static constexpr bool kHasHostLists = true;
  std::span<const DenseSquares> parameters;
  std::span<const float* const> gradients;
  double* sums = nullptr;
};

/// What sparse rows s add to the squared norm of a gradient s + d: Σ s², or Σ 2·s·d if `dense` is
/// given. Sum i covers every `count`-th row from row i on.
struct SquareRows {
  CoalescedRows gradient;
  const float* dense = nullptr;
  double* sums = nullptr;
  int64_t count = 0;

  int64_t items() const { return count; }
  int64_t cycles() const { return 4 * gradient.sums.cols; }
  template <class Team>
  PADDLE_HOST_DEVICE void operator()(int64_t item, const Team& team) const {
    const int64_t width = gradient.sums.cols;
    double total = 0;
    for (int64_t i = item; i < *gradient.count; i += count) {
      const float* own = gradient.sums.row(i);
      const float* other = dense ? dense + gradient.rows[i] * width : own;
      total += team.sum(width, [&](int64_t c) { return double{own[c]} * other[c]; });
    }
    team.forEach(1, [&](int64_t) { sums[item] = dense ? 2 * total : total; });
  }
};

/// `clipFactor` of the total of `sums`.
struct ClipFactor {
  const double* sums = nullptr;
  int64_t count = 0;
  double limit = 0;
  float* factor = nullptr;

  static int64_t items() { return 1; }
  int64_t cycles() const { return 4 * count; }
  template <class Team>
  PADDLE_HOST_DEVICE void operator()(int64_t /*item*/, const Team& team) const {
    const double total = team.sum(count, [&](int64_t i) { return sums[i]; });
    team.forEach(1, [&](int64_t) { *factor = clipFactor(total, limit); });
  }
};

using GradientNormKernels = List<SquareDense, SquareRows, ClipFactor>;

}  // namespace kernel
}  // namespace paddle
