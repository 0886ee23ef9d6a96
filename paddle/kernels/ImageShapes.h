#pragma once

#include <array>
#include <compare>

#include "paddle/base/Range.h"

namespace paddle {

struct ImageShape {
  int64_t channels = 1;
  int64_t height = 1;
  int64_t width = 1;

  int64_t pixels() const { return height * width; }
  int64_t size() const { return channels * pixels(); }
};

/// One axis of a sliding window. The defaults describe an axis that the image does not have.
struct WindowAxis {
  int64_t input = 1;   // The extent of the input image.
  int64_t output = 1;  // The extent of the output image.
  int64_t size = 1;
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t dilation = 1;

  /// The extent of the dilated window.
  int64_t span() const { return (size - 1) * dilation + 1; }

  // These two are for windows without dilation. Their results may be empty.

  /// The input positions that the window covers at the output position `out`.
  PADDLE_HOST_DEVICE Range inputsOf(int64_t out) const {
    const int64_t first = out * stride - padding;
    const int64_t begin = std::max<int64_t>(first, 0);
    return {begin, std::max(begin, std::min(first + size, input))};
  }

  /// The output positions whose window covers the input position `in`.
  PADDLE_HOST_DEVICE Range outputsOf(int64_t in) const {
    const int64_t padded = in + padding;
    const int64_t begin = padded < size ? 0 : (padded - size) / stride + 1;
    return {begin, std::max(begin, std::min(padded / stride + 1, output))};
  }

  auto operator<=>(const WindowAxis&) const = default;
};

/// A box of pixels in an image whose pixels are numbered in row-major order.
struct PixelBox {
  Range z, y, x;
  int64_t gridHeight = 1;
  int64_t gridWidth = 1;

  PADDLE_HOST_DEVICE int64_t size() const { return z.size() * y.size() * x.size(); }

  /// Calls `body(pixel)` in ascending order.
  template <class Body>
  PADDLE_HOST_DEVICE void forEach(const Body& body) const {
    for (int64_t plane = z.begin; plane < z.end; ++plane) {
      for (int64_t row = y.begin; row < y.end; ++row) {
        const int64_t first = (plane * gridHeight + row) * gridWidth;
        for (int64_t pixel = first + x.begin; pixel < first + x.end; ++pixel) body(pixel);
      }
    }
  }
};

/// The sliding window of a convolution or a pooling. A 2-D image leaves `z` at its defaults.
struct Window {
  WindowAxis z, y, x;

  std::array<WindowAxis, 3> axes() const { return {z, y, x}; }
  bool is2d() const { return z == WindowAxis{}; }

  PADDLE_HOST_DEVICE int64_t inputPixels() const { return z.input * y.input * x.input; }
  PADDLE_HOST_DEVICE int64_t outputPixels() const { return z.output * y.output * x.output; }
  PADDLE_HOST_DEVICE int64_t volume() const { return z.size * y.size * x.size; }

  PADDLE_HOST_DEVICE PixelBox inputsOf(int64_t out) const {
    const int64_t row = out / x.output;
    return {z.inputsOf(row / y.output), y.inputsOf(row % y.output), x.inputsOf(out % x.output),
            y.input, x.input};
  }

  PADDLE_HOST_DEVICE PixelBox outputsOf(int64_t in) const {
    const int64_t row = in / x.input;
    return {z.outputsOf(row / y.input), y.outputsOf(row % y.input), x.outputsOf(in % x.input),
            y.output, x.output};
  }

  auto operator<=>(const Window&) const = default;
};

/// A convolution from `channels` to `filters` channels. The weights are laid out as
/// [filters][channels / groups][z][y][x].
struct ConvolutionShape {
  Window window;
  int64_t channels = 1;
  int64_t filters = 1;
  int64_t groups = 1;

  int64_t inputSize() const { return window.inputPixels() * channels; }
  int64_t outputSize() const { return window.outputPixels() * filters; }
  int64_t weightCount() const { return filters * (channels / groups) * window.volume(); }
  /// Whether moving the channels of the weights to the end would change nothing.
  bool hasNhwcWeights() const { return channels == groups || window.volume() == 1; }

  auto operator<=>(const ConvolutionShape&) const = default;
};

struct PoolingShape {
  enum class Rule {
    kMax,              // Every pixel that has the maximum gets the gradient.
    kFirstMax,         // Only the first does.
    kAverage,          // Padding does not count.
    kAverageOfWindow,  // Padding counts, as zeros.
  };

  Window window;
  int64_t channels = 1;
  Rule rule = Rule::kMax;

  PADDLE_HOST_DEVICE bool takesMax() const { return rule == Rule::kMax || rule == Rule::kFirstMax; }

  /// The weight of each of these pixels in their average.
  PADDLE_HOST_DEVICE float weightOf(const PixelBox& pixels) const {
    return 1.F / static_cast<float>(rule == Rule::kAverage ? pixels.size() : window.volume());
  }
};

}  // namespace paddle
