#pragma once

#include <cmath>

#include "paddle/kernels/KernelTraits.h"

// Max pooling over regions of interest (Girshick, 2015). Images and results are NCHW.

namespace paddle::kernel {

/// How a region is divided into bins along one axis, in pixels of the image.
struct Bins {
  float start = 0;
  float size = 1;

  /// The pixels that bin i touches, clipped to the range from 0 to `extent`.
  PADDLE_HOST_DEVICE Range pixels(int64_t i, int64_t extent) const {
    const auto index = static_cast<float>(i);
    return {clipped(floorf(index * size), extent), clipped(ceilf((index + 1) * size), extent)};
  }

  PADDLE_HOST_DEVICE int64_t clipped(float offset, int64_t extent) const {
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

  PADDLE_HOST_DEVICE int64_t bins() const { return pooledHeight * pooledWidth; }
  int64_t pooledSize() const { return channels * bins(); }
};

/// The max of each bin, and its argmax: the first column of x that has it. An empty bin gives 0 and
/// the column −1.
struct RoiPool {
  RegionShapes shapes;
  const Region* regions = nullptr;
  ConstMatrix x;
  Matrix y;
  MatrixView<int32_t> argmax;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t column) const {
    const Region& region = regions[row];
    const int64_t channel = column / shapes.bins();
    const int64_t bin = column % shapes.bins();
    const Range down = region.down.pixels(bin / shapes.pooledWidth, shapes.height);
    const Range across = region.across.pixels(bin % shapes.pooledWidth, shapes.width);
    const float* image = x.row(region.image);
    int64_t bestPixel = -1;
    float best = 0;
    for (int64_t i = down.begin; i < down.end; ++i) {
      const int64_t line = (channel * shapes.height + i) * shapes.width;
      for (int64_t pixel = line + across.begin; pixel < line + across.end; ++pixel) {
        if (bestPixel < 0 || image[pixel] > best) best = image[bestPixel = pixel];
      }
    }
    y.row(row)[column] = best;
    argmax.row(row)[column] = static_cast<int32_t>(bestPixel);
  }
};

/// Adds each element of dy to the pixel that is its argmax. Regions overlap, so one call handles
/// all of them for one channel of one image.
struct RoiPoolGradient {
  RegionShapes shapes;
  const Region* regions = nullptr;
  ConstMatrix dy;
  MatrixView<const int32_t> argmax;
  Matrix dx;

  int64_t rows() const { return dx.rows; }
  int64_t cols() const { return shapes.channels; }
  PADDLE_HOST_DEVICE void operator()(int64_t image, int64_t channel) const {
    for (int64_t row = 0; row < dy.rows; ++row) {
      if (regions[row].image != image) continue;
      for (int64_t i = channel * shapes.bins(); i < (channel + 1) * shapes.bins(); ++i) {
        if (const int32_t pixel = argmax.row(row)[i]; pixel >= 0)
          dx.row(image)[pixel] += dy.row(row)[i];
      }
    }
  }
};

using RoiPoolKernels = List<RoiPool, RoiPoolGradient>;

}  // namespace paddle::kernel
