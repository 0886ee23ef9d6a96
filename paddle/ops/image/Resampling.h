#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/ImageShapes.h"

// Ops that pad, crop, resize, rotate, unfold or scale images. They take and return NCHW.

namespace paddle {

/// The limit on the pixels of one channel. These ops store a CSR row for each input and output
/// pixel.
inline constexpr int64_t kMaxResampledPixels = int64_t{1} << 26;

/// The offset of a box from the image's origin. It is negative for padding.
struct Corner {
  int64_t channel = 0;
  int64_t y = 0;
  int64_t x = 0;
};

/// Cuts a box out of each image, with zeros where the box extends beyond the image.
Value padOrCrop(Value x, const ImageShape& image, const Corner& corner, const ImageShape& box);

/// Bilinear interpolation, with PyTorch's align_corners=True.
Value resizeBilinear(Value x, const ImageShape& image, int64_t height, int64_t width);

/// Rotates each channel by 90° clockwise.
Value rot90(Value x, const ImageShape& image);

/// im2col: turns each image into a sequence of patches, with a row of [channel][y][x] for each
/// position of the 2-D window.
Value unfold(Value x, int64_t channels, const Window& window);

/// Multiplies a box of each image by `factor`. A row of `boxes` has the first and the last channel,
/// row and column, counted from 1. The boxes are copied to the host to be checked.
Value scaleSubRegion(Value x, const ImageShape& image, Value boxes, float factor);

}  // namespace paddle
