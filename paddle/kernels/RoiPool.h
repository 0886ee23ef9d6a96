#pragma once

#include <cmath>

#include "paddle/kernels/Kinds.h"

// Max pooling over regions of interest. Images and results are [channel][row][column].

namespace paddle::kernel {

/// How a region is divided along one axis, in cells of the image.
struct Bins {
  float start = 0;
  float size = 1;

  /// The cells that bin i touches, of those from 0 to `extent`.
  PADDLE_PORTABLE Range cells(int64_t i, int64_t extent) const {
    const auto index = static_cast<float>(i);
    return {within(floorf(index * size), extent), within(ceilf((index + 1) * size), extent)};
  }

  PADDLE_PORTABLE int64_t within(float offset, int64_t extent) const {
    return static_cast<int64_t>(fminf(fmaxf(start + offset, 0), static_cast<float>(extent)));
  }
};

struct Region {
  int32_t image = 0;
  Bins across;
  Bins down;
};

struct RegionShapes {
  int64_t channels = 0;
  int64_t height = 0;
  int64_t width = 0;
  int64_t pooledHeight = 0;
  int64_t pooledWidth = 0;

  PADDLE_PORTABLE int64_t bins() const { return pooledHeight * pooledWidth; }
  int64_t pooledSize() const { return channels * bins(); }
};

/// The largest value in each bin, and the first column of x that has it. An empty bin gives 0 and
/// the column −1.
struct RoiPool {
  RegionShapes shapes;
  const Region* regions = nullptr;
  ConstMatrix x;
  Matrix y;
  MatrixView<int32_t> winners;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t column) const {
    const Region& region = regions[row];
    const int64_t channel = column / shapes.bins();
    const int64_t bin = column % shapes.bins();
    const Range down = region.down.cells(bin / shapes.pooledWidth, shapes.height);
    const Range across = region.across.cells(bin % shapes.pooledWidth, shapes.width);
    const float* image = x.row(region.image);
    int64_t winner = -1;
    float best = 0;
    for (int64_t i = down.begin; i < down.end; ++i) {
      const int64_t line = (channel * shapes.height + i) * shapes.width;
      for (int64_t cell = line + across.begin; cell < line + across.end; ++cell) {
        if (winner < 0 || image[cell] > best) best = image[winner = cell];
      }
    }
    y.row(row)[column] = best;
    winners.row(row)[column] = static_cast<int32_t>(winner);
  }
};

/// Adds each element of dy to the cell that won it. Regions overlap, so one call does all of them
/// for a channel of an image.
struct RoiPoolGradient {
  RegionShapes shapes;
  const Region* regions = nullptr;
  ConstMatrix dy;
  MatrixView<const int32_t> winners;
  Matrix dx;

  int64_t rows() const { return dx.rows; }
  int64_t cols() const { return shapes.channels; }
  PADDLE_PORTABLE void operator()(int64_t image, int64_t channel) const {
    for (int64_t row = 0; row < dy.rows; ++row) {
      if (regions[row].image != image) continue;
      for (int64_t i = channel * shapes.bins(); i < (channel + 1) * shapes.bins(); ++i) {
        if (const int32_t cell = winners.row(row)[i]; cell >= 0)
          dx.row(image)[cell] += dy.row(row)[i];
      }
    }
  }
};

using RoiPoolKernels = List<RoiPool, RoiPoolGradient>;

}  // namespace paddle::kernel
