#pragma once

#include <cmath>

#include "paddle/kernels/ImageShapes.h"
#include "paddle/kernels/KernelTraits.h"
#include "paddle/kernels/LongSums.h"

// Max and average pooling on NHWC images. Each row of a matrix is one image. A GPU thread calls
// `computeOne` for one element of the result, and the CPU has vector code.

namespace paddle::kernel {

/// The first pixel at which a channel is largest, or one at which it is NaN; −1 if the box is
/// empty. `channel` points to its value in pixel 0.
PADDLE_HOST_DEVICE inline int64_t argmaxIn(const PixelBox& pixels, const float* channel,
                                           int64_t channels) {
  int64_t best = -1;
  pixels.forEach([&](int64_t pixel) {
    const float x = channel[pixel * channels];
    if (best < 0 || x > channel[best * channels] || std::isnan(x)) best = pixel;
  });
  return best;
}

/// A window that lies wholly outside the image gives 0.
struct Pool {
  PoolingShape shape;
  ConstMatrix x;
  Matrix y;

  PADDLE_HOST_DEVICE void computeOne(int64_t image, int64_t column) const {
    const int64_t channels = shape.channels;
    const PixelBox pixels = shape.window.inputsOf(column / channels);
    const float* channel = x.row(image) + column % channels;
    float result = 0;
    if (!shape.takesMax() && pixels.size() > kLongSum) {
      double sum = 0;
      pixels.forEach([&](int64_t pixel) { sum += channel[pixel * channels]; });
      result = static_cast<float>(sum * shape.weightOf(pixels));
    } else if (!shape.takesMax()) {
      pixels.forEach([&](int64_t pixel) { result += channel[pixel * channels]; });
      if (pixels.size() > 0) result *= shape.weightOf(pixels);
    } else if (pixels.size() > 0) {
      result = channel[argmaxIn(pixels, channel, channels) * channels];
    }
    y.row(image)[column] = result;
  }
};

struct PoolGradient {
  PoolingShape shape;
  ConstMatrix x;
  ConstMatrix y;
  ConstMatrix dy;
  OutputView dx;

  PADDLE_HOST_DEVICE void computeOne(int64_t image, int64_t column) const {
    const int64_t channels = shape.channels;
    const int64_t pixel = column / channels;
    const int64_t channel = column % channels;
    float sum = 0;
    shape.window.outputsOf(pixel).forEach([&](int64_t out) {
      const int64_t output = out * channels + channel;
      if (!shape.takesMax()) {
        sum += dy.row(image)[output] * shape.weightOf(shape.window.inputsOf(out));
      } else if (x.row(image)[column] == y.row(image)[output] &&
                 (shape.rule == PoolingShape::Rule::kMax ||
                  argmaxIn(shape.window.inputsOf(out), x.row(image) + channel, channels) ==
                      pixel)) {
        sum += dy.row(image)[output];
      }
    });
    dx.write(image, column, sum);
  }
};

/// The transpose of PoolGradient: for each window, the average of dx, or its sum over the pixels
/// that get the gradient of the maximum.
struct PoolTangent {
  PoolingShape shape;
  ConstMatrix x;
  ConstMatrix y;
  ConstMatrix dx;
  OutputView dy;

  int64_t rows() const { return dy.rows; }
  int64_t cols() const { return dy.cols; }
  int64_t cycles() const { return 30 + 3 * shape.window.volume(); }
  PADDLE_HOST_DEVICE void operator()(int64_t image, int64_t column) const {
    const int64_t channels = shape.channels;
    const PixelBox pixels = shape.window.inputsOf(column / channels);
    const float* values = x.row(image) + column % channels;
    const float* tangents = dx.row(image) + column % channels;
    double sum = 0;
    bool isDone = false;
    pixels.forEach([&](int64_t pixel) {
      if (isDone || (shape.takesMax() && values[pixel * channels] != y.row(image)[column])) return;
      sum += tangents[pixel * channels];
      isDone = shape.rule == PoolingShape::Rule::kFirstMax;
    });
    if (!shape.takesMax() && pixels.size() > 0) sum *= shape.weightOf(pixels);
    dy.write(image, column, static_cast<float>(sum));
  }
};

/// The argmax of max pooling: for each output, the first pixel that has the maximum, or −1.
struct PoolMask {
  PoolingShape shape;
  ConstMatrix x;
  Matrix mask;

  int64_t rows() const { return mask.rows; }
  int64_t cols() const { return mask.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t image, int64_t column) const {
    const int64_t channels = shape.channels;
    mask.row(image)[column] = static_cast<float>(argmaxIn(
        shape.window.inputsOf(column / channels), x.row(image) + column % channels, channels));
  }
};

/// The last output of a pooling whose argmax is `pixel`, or −1. `mask` points to a channel's argmax
/// in output 0.
PADDLE_HOST_DEVICE inline int64_t lastOutputAt(const PoolingShape& shape, const float* mask,
                                               int64_t pixel) {
  int64_t last = -1;
  if (pixel < 0 || pixel >= shape.window.inputPixels()) return last;
  shape.window.outputsOf(pixel).forEach([&](int64_t out) {
    if (static_cast<int64_t>(mask[out * shape.channels]) == pixel) last = out;
  });
  return last;
}

/// Puts each pixel of x where a pooling of that shape found its maximum, and 0 elsewhere. Of two
/// with the same place, the later one wins.
struct MaxUnpool {
  PoolingShape shape;
  ConstMatrix mask;
  ConstMatrix x;
  OutputView y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  static int64_t cycles() { return 60; }
  PADDLE_HOST_DEVICE void operator()(int64_t image, int64_t column) const {
    const int64_t channel = column % shape.channels;
    const int64_t from = lastOutputAt(shape, mask.row(image) + channel, column / shape.channels);
    y.write(image, column, from < 0 ? 0.F : x.row(image)[from * shape.channels + channel]);
  }
};

struct MaxUnpoolGradient {
  PoolingShape shape;
  ConstMatrix mask;
  ConstMatrix dy;
  OutputView dx;

  int64_t rows() const { return dx.rows; }
  int64_t cols() const { return dx.cols; }
  static int64_t cycles() { return 60; }
  PADDLE_HOST_DEVICE void operator()(int64_t image, int64_t column) const {
    const int64_t channel = column % shape.channels;
    const auto to = static_cast<int64_t>(mask.row(image)[column]);
    const bool wins = lastOutputAt(shape, mask.row(image) + channel, to) == column / shape.channels;
    dx.write(image, column, wins ? dy.row(image)[to * shape.channels + channel] : 0.F);
  }
};

using PoolingKernels =
    List<Pool, PoolGradient, PoolTangent, PoolMask, MaxUnpool, MaxUnpoolGradient>;

}  // namespace paddle::kernel
