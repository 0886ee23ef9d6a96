#pragma once

#include "paddle/kernels/Function.h"
#include "paddle/kernels/Kinds.h"
#include "paddle/kernels/Window.h"

// Each row of a matrix is an image, channels-last: [z][y][x][channel]. There are no gaps between.

namespace paddle::kernel {

/// y = function(x convolved with the weights + a bias for each channel). The transposed form goes
/// from the shape's output to its input, and each form is the other's gradient. If y adds, there
/// must be no bias and no function.
struct Convolve {
  ConvolutionShape shape;
  bool isTransposed = false;
  /// Equal windows must give equal numbers, bit for bit. That rules out the fastest methods.
  bool keepsTies = false;
  ConstMatrix x;
  const float* weights = nullptr;
  const float* bias = nullptr;
  Function function;
  OutputView y;

  int64_t outputChannels() const { return isTransposed ? shape.channels : shape.filters; }
  bool hasEpilogue() const { return bias || !isIdentity(function); }
};

/// The gradient of the weights, summed over all images, for the form that is not transposed.
struct ConvolutionWeightGradient {
  ConvolutionShape shape;
  ConstMatrix x;
  ConstMatrix dy;
  OutputView dw;  // A single row.
};

/// Reads each row of x as a matrix of `height` rows, and writes its transpose. So it takes images
/// from one layout to the other.
struct TransposeEachRow {
  ConstMatrix x;
  int64_t height = 1;
  OutputView y;

  int64_t rows() const { return y.rows * (y.cols / height); }
  int64_t cols() const { return height; }
  PADDLE_PORTABLE void operator()(int64_t line, int64_t i) const {
    const int64_t width = y.cols / height;
    const int64_t row = line / width;
    const int64_t j = line % width;
    y.write(row, j * height + i, x.row(row)[i * width + j]);
  }
};

using ConvolutionKernels = List<Convolve, ConvolutionWeightGradient, TransposeEachRow>;

}  // namespace paddle::kernel
