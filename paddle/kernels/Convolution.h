#pragma once

#include "paddle/kernels/Function.h"
#include "paddle/kernels/ImageShapes.h"
#include "paddle/kernels/KernelTraits.h"
#include "paddle/tensor/Precision.h"

// Convolution on NHWC images. Each row of a matrix is one image, [z][y][x][channel], and the rows
// are contiguous.

namespace paddle::kernel {

/// y = function(x convolved with the weights + a bias for each channel). The transposed convolution
/// goes from the shape's output to its input, and each of the two is the other's gradient. If y
/// accumulates, there must be no epilogue.
struct Convolve {
  ConvolutionShape shape;
  bool isTransposed = false;
  /// Equal windows must give bitwise equal results, which rules out Winograd and FFT algorithms.
  bool requiresDirect = false;
  ConstMatrix x;
  const float* weights = nullptr;
  /// Optional: the same as [filter][z][y][x][channel], which cuDNN reads.
  const float* nhwcWeights = nullptr;
  const float* bias = nullptr;
  Function function;
  OutputView y;
  Precision precision = Precision::kFloat32;

  int64_t outputChannels() const { return isTransposed ? shape.channels : shape.filters; }
  bool hasEpilogue() const { return bias || !isIdentity(function); }
};

/// The gradient of the weights of the plain convolution, summed over all images.
struct ConvolutionWeightGradient {
  ConvolutionShape shape;
  ConstMatrix x;
  ConstMatrix dy;
  OutputView dw;  // A single row.
  Precision precision = Precision::kFloat32;
};

using ConvolutionKernels = List<Convolve, ConvolutionWeightGradient>;

}  // namespace paddle::kernel
