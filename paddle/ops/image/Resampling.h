#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Window.h"
#include "paddle/tensor/ImageShape.h"

// Ops that move, mix or scale the cells of images, which are given and returned channels-first.

namespace paddle {

/// These ops keep a table with a row for each cell of their input and of their result.
inline constexpr int64_t kMaxResampledPixels = int64_t{1} << 26;

/// Where a box begins, from the first corner of an image. It may lie before that.
struct Corner {
  int64_t channel = 0;
  int64_t y = 0;
  int64_t x = 0;
};

/// A box of each image, with zeros where it reaches beyond the image. So this pads as well as
/// crops.
Value padOrCrop(Value x, const ImageShape& image, const Corner& corner, const ImageShape& box);

/// Bilinear, with the corners aligned.
Value resizeBilinear(Value x, const ImageShape& image, int64_t height, int64_t width);

/// Turns each plane a quarter clockwise.
Value rot90(Value x, const ImageShape& image);

/// A sequence for each image, with a row of [channel][y][x] for each place of the flat window.
Value unfold(Value x, int64_t channels, const Window& window);

/// Multiplies a box of each image by `factor`. A row of `boxes` has the first and the last channel,
/// row and column, counted from 1. It is read back to the host, to be checked.
Value scaleSubRegion(Value x, const ImageShape& image, Value boxes, float factor);

}  // namespace paddle
