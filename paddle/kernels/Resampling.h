#pragma once

#include "paddle/kernels/KernelTraits.h"

// Kernels that move or scale the pixels of NHWC images. Each row of a matrix is one image.

namespace paddle::kernel {

/// A linear map of pixels, such as interpolation, padding or cropping. Pixel i of y is the sum of
/// the pixels of x that row i of `taps` lists, weighted by its values. Channel c of y comes from
/// channel c + `shift` of x, and is 0 if there is none.
struct Resample {
  CsrView taps;
  int64_t xChannels = 1;
  int64_t yChannels = 1;
  int64_t shift = 0;
  ConstMatrix x;
  OutputView y;

  /// One element of the result, for a GPU thread. The CPU has vector code.
  PADDLE_HOST_DEVICE void computeOne(int64_t image, int64_t column) const {
    const int64_t pixel = column / yChannels;
    const int64_t channel = column % yChannels + shift;
    float sum = 0;
    if (channel >= 0 && channel < xChannels) {
      for (int64_t tap = taps.rowOffset(pixel); tap < taps.rowOffset(pixel + 1); ++tap)
        sum += taps.value(tap) * x.row(image)[taps.columnIndices[tap] * xChannels + channel];
    }
    y.write(image, column, sum);
  }
};

/// Multiplies a box of each image by `factor`. A row of `boxes` has the first and the last channel,
/// row and column, counted from 1.
struct ScaleBox {
  ConstMatrix x;
  ConstMatrix boxes;
  int64_t channels = 1;
  int64_t height = 1;
  int64_t width = 1;
  float factor = 1;
  OutputView y;

  int64_t rows() const { return y.rows * height * width; }
  int64_t cols() const { return channels; }
  PADDLE_HOST_DEVICE void operator()(int64_t line, int64_t channel) const {
    const int64_t image = line / (height * width);
    const int64_t pixel = line % (height * width);
    const float* box = boxes.row(image);
    const bool isInside =
        covers(box, channel) && covers(box + 2, pixel / width) && covers(box + 4, pixel % width);
    const int64_t column = pixel * channels + channel;
    y.write(image, column, (isInside ? factor : 1) * x.row(image)[column]);
  }

  PADDLE_HOST_DEVICE static bool covers(const float* ends, int64_t index) {
    const auto position = static_cast<float>(index + 1);
    return ends[0] <= position && position <= ends[1];
  }
};

using ResamplingKernels = List<Resample, ScaleBox>;

}  // namespace paddle::kernel
