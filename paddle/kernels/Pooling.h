#pragma once

#include <cmath>

#include "paddle/kernels/Kinds.h"
#include "paddle/kernels/LongSums.h"
#include "paddle/kernels/Window.h"

// Each row of a matrix is an image, channels-last. A GPU has a thread call `computeOne` for each
// number of the result, and the CPU takes a vector of channels at a time.

namespace paddle::kernel {

/// The first of the cells at which a channel is largest, or one at which it is NaN; −1 if there
/// are none. `channel` points to its value in cell 0.
PADDLE_PORTABLE inline int64_t firstLargest(const CellBox& cells, const float* channel,
                                            int64_t channels) {
  int64_t best = -1;
  cells.forEach([&](int64_t cell) {
    const float x = channel[cell * channels];
    if (best < 0 || x > channel[best * channels] || std::isnan(x)) best = cell;
  });
  return best;
}

/// A window that lies wholly outside the image gives 0.
struct Pool {
  PoolingShape shape;
  ConstMatrix x;
  Matrix y;

  PADDLE_PORTABLE void computeOne(int64_t image, int64_t column) const {
    const int64_t channels = shape.channels;
    const CellBox cells = shape.window.cellsAt(column / channels);
    const float* channel = x.row(image) + column % channels;
    float result = 0;
    if (!shape.takesMax() && cells.size() > kLongSum) {
      double sum = 0;
      cells.forEach([&](int64_t cell) { sum += channel[cell * channels]; });
      result = static_cast<float>(sum * shape.shareOf(cells));
    } else if (!shape.takesMax()) {
      cells.forEach([&](int64_t cell) { result += channel[cell * channels]; });
      if (cells.size() > 0) result *= shape.shareOf(cells);
    } else if (cells.size() > 0) {
      result = channel[firstLargest(cells, channel, channels) * channels];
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

  PADDLE_PORTABLE void computeOne(int64_t image, int64_t column) const {
    const int64_t channels = shape.channels;
    const int64_t cell = column / channels;
    const int64_t channel = column % channels;
    float sum = 0;
    shape.window.placesOver(cell).forEach([&](int64_t place) {
      const int64_t output = place * channels + channel;
      if (!shape.takesMax()) {
        sum += dy.row(image)[output] * shape.shareOf(shape.window.cellsAt(place));
      } else if (x.row(image)[column] == y.row(image)[output] &&
                 (shape.rule == PoolingShape::Rule::kMax ||
                  firstLargest(shape.window.cellsAt(place), x.row(image) + channel, channels) ==
                      cell)) {
        sum += dy.row(image)[output];
      }
    });
    dx.write(image, column, sum);
  }
};

/// For each output of Pool, the number of the first cell that has the maximum, or −1.
struct PoolMask {
  PoolingShape shape;
  ConstMatrix x;
  Matrix mask;

  int64_t rows() const { return mask.rows; }
  int64_t cols() const { return mask.cols; }
  PADDLE_PORTABLE void operator()(int64_t image, int64_t column) const {
    const int64_t channels = shape.channels;
    mask.row(image)[column] = static_cast<float>(firstLargest(
        shape.window.cellsAt(column / channels), x.row(image) + column % channels, channels));
  }
};

using PoolingKernels = List<Pool, PoolGradient, PoolMask>;

}  // namespace paddle::kernel
