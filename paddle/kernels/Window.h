#pragma once

#include <array>
#include <compare>

#include "paddle/base/Range.h"

namespace paddle {

/// How a window slides along one side of an image. As it starts out, the side does not exist.
struct WindowAxis {
  int64_t input = 1;   // The image's extent,
  int64_t output = 1;  // and the number of places that the window takes.
  int64_t size = 1;
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t dilation = 1;

  /// From the first tap to the last.
  int64_t span() const { return (size - 1) * dilation + 1; }

  // These two are for windows without dilation. Their results may be empty.

  /// The cells of the image under the window at `place`.
  PADDLE_PORTABLE Range cellsAt(int64_t place) const {
    const int64_t first = place * stride - padding;
    const int64_t begin = std::max<int64_t>(first, 0);
    return {begin, std::max(begin, std::min(first + size, input))};
  }

  /// The places at which the window covers `cell`.
  PADDLE_PORTABLE Range placesOver(int64_t cell) const {
    const int64_t padded = cell + padding;
    const int64_t begin = padded < size ? 0 : (padded - size) / stride + 1;
    return {begin, std::max(begin, std::min(padded / stride + 1, output))};
  }

  auto operator<=>(const WindowAxis&) const = default;
};

/// A box within a grid of cells that are numbered in row-major order.
struct CellBox {
  Range z, y, x;
  int64_t gridHeight = 1;
  int64_t gridWidth = 1;

  PADDLE_PORTABLE int64_t size() const { return z.size() * y.size() * x.size(); }

  /// Calls `body(cell)` in rising order.
  template <class Body>
  PADDLE_PORTABLE void forEach(const Body& body) const {
    for (int64_t plane = z.begin; plane < z.end; ++plane) {
      for (int64_t row = y.begin; row < y.end; ++row) {
        const int64_t first = (plane * gridHeight + row) * gridWidth;
        for (int64_t cell = first + x.begin; cell < first + x.end; ++cell) body(cell);
      }
    }
  }
};

/// The window of a convolution or a pooling. A flat image leaves `z` as it is.
struct Window {
  WindowAxis z, y, x;

  std::array<WindowAxis, 3> axes() const { return {z, y, x}; }
  bool isFlat() const { return z == WindowAxis{}; }

  PADDLE_PORTABLE int64_t cells() const { return z.input * y.input * x.input; }
  PADDLE_PORTABLE int64_t places() const { return z.output * y.output * x.output; }
  PADDLE_PORTABLE int64_t taps() const { return z.size * y.size * x.size; }

  PADDLE_PORTABLE CellBox cellsAt(int64_t place) const {
    const int64_t row = place / x.output;
    return {z.cellsAt(row / y.output), y.cellsAt(row % y.output), x.cellsAt(place % x.output),
            y.input, x.input};
  }

  PADDLE_PORTABLE CellBox placesOver(int64_t cell) const {
    const int64_t row = cell / x.input;
    return {z.placesOver(row / y.input), y.placesOver(row % y.input), x.placesOver(cell % x.input),
            y.output, x.output};
  }

  auto operator<=>(const Window&) const = default;
};

/// Takes an image of `channels` to one of `filters`. The weights are laid out as
/// [filters][channels / groups][z][y][x].
struct ConvolutionShape {
  Window window;
  int64_t channels = 1;
  int64_t filters = 1;
  int64_t groups = 1;

  int64_t inputSize() const { return window.cells() * channels; }
  int64_t outputSize() const { return window.places() * filters; }
  int64_t weightCount() const { return filters * (channels / groups) * window.taps(); }

  auto operator<=>(const ConvolutionShape&) const = default;
};

struct PoolingShape {
  enum class Rule {
    kMax,              // Every cell that has the maximum gets the gradient,
    kFirstMax,         // or only the first.
    kAverage,          // Over the cells within the image,
    kAverageOfWindow,  // or over all of the window's.
  };

  Window window;
  int64_t channels = 1;
  Rule rule = Rule::kMax;

  PADDLE_PORTABLE bool takesMax() const { return rule == Rule::kMax || rule == Rule::kFirstMax; }

  /// What an average multiplies each of these cells by.
  PADDLE_PORTABLE float shareOf(const CellBox& cells) const {
    return 1.F / static_cast<float>(rule == Rule::kAverage ? cells.size() : window.taps());
  }
};

}  // namespace paddle
