#pragma once

#include <cmath>

#include "paddle/kernels/KernelTraits.h"

// Local response normalization (Krizhevsky et al., 2012) on NHWC images. Each row of a matrix holds
// the channels of one pixel. A GPU thread calls `computeOne` for one element of the result, and the
// CPU has vector code.

namespace paddle {

/// y[c] = x[c] · base[c]^−power, where base[c] = 1 + scale · Σ x[j]² over a window of `size`
/// channels. An even window reaches further up than down.
struct LrnSettings {
  int64_t size = 1;
  float scale = 0;
  float power = 0;
};

namespace kernel {

/// The window from `channel − below` to `channel + above`, clipped to the channels that exist.
PADDLE_HOST_DEVICE inline Range channelsAround(int64_t channel, int64_t below, int64_t above,
                                               int64_t channels) {
  return {std::max<int64_t>(channel - below, 0), std::min(channel + above + 1, channels)};
}

template <class Real = float>
PADDLE_HOST_DEVICE Real lrnBase(const LrnSettings& norm, const ConstMatrix& x, int64_t pixel,
                                int64_t channel) {
  const Range window = channelsAround(channel, (norm.size - 1) / 2, norm.size / 2, x.cols);
  Real squares = 0;
  for (int64_t j = window.begin; j < window.end; ++j)
    squares += Real{x.row(pixel)[j]} * x.row(pixel)[j];
  return 1 + norm.scale * squares;
}

struct Lrn {
  /// Beyond it a base, or a power of one, may overflow a float.
  static constexpr float kLargestBase = 0x1p80F;

  LrnSettings norm;
  ConstMatrix x;
  Matrix y;

  PADDLE_HOST_DEVICE void computeOne(int64_t pixel, int64_t c) const {
    const float own = x.row(pixel)[c];
    if (const float base = lrnBase(norm, x, pixel, c); base <= kLargestBase) {
      y.row(pixel)[c] = own * std::pow(base, -norm.power);
    } else {
      const double factor = std::pow(lrnBase<double>(norm, x, pixel, c), double{-norm.power});
      y.row(pixel)[c] = static_cast<float>(own * factor);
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

  PADDLE_HOST_DEVICE void computeOne(int64_t pixel, int64_t c) const {
    const Range window = channelsAround(c, norm.size / 2, (norm.size - 1) / 2, x.cols);
    float sum = 0;
    for (int64_t j = window.begin; j < window.end; ++j)
      sum += dy.row(pixel)[j] * y.row(pixel)[j] / lrnBase(norm, x, pixel, j);
    const float direct = dy.row(pixel)[c] * std::pow(lrnBase(norm, x, pixel, c), -norm.power);
    dx.write(pixel, c, direct - 2 * norm.scale * norm.power * x.row(pixel)[c] * sum);
  }
};

using LrnKernels = List<Lrn, LrnGradient>;

}  // namespace kernel
}  // namespace paddle
