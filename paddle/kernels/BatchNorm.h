#pragma once

#include "paddle/kernels/KernelTraits.h"

// Batch normalization (Ioffe and Szegedy, 2015) on NHWC data: a matrix has a row for each pixel of
// each image, and a column for each channel. A GPU sums columns in two stages, and keeps the
// results of the first in `partialSums`.

namespace paddle::kernel {

/// x̂ = (x − mean) / √(max(variance, 0) + epsilon), for each channel.
struct BatchNormStatistics {
  const float* mean = nullptr;
  const float* variance = nullptr;
  float epsilon = 0;
};

/// The mean and the biased variance of each column.
struct ColumnMoments {
  ConstMatrix x;
  Matrix partialSums;
  float* mean = nullptr;
  float* variance = nullptr;
};

/// y = scale · x̂ + shift + residual, and then ReLU if `fusesRelu`.
struct BatchNorm {
  ConstMatrix x;
  BatchNormStatistics statistics;
  const float* scale = nullptr;
  const float* shift = nullptr;  // Optional.
  ConstMatrix residual;          // Optional.
  bool fusesRelu = false;
  Matrix y;
};

/// The first half of the backward pass. It applies the ReLU's gradient to dy in place, writes that
/// to `dResidual` if it is given, and computes the gradients of the scale and the shift.
struct BatchNormGradientSums {
  ConstMatrix x;
  BatchNormStatistics statistics;
  bool fusesRelu = false;
  ConstMatrix y;
  Matrix dy;
  OutputView dResidual;
  Matrix partialSums;
  float* dScale = nullptr;
  float* dShift = nullptr;
};

/// The second half, for when the mean and the variance were those of x.
struct BatchNormGradient {
  ConstMatrix x;
  BatchNormStatistics statistics;
  const float* scale = nullptr;
  const float* dScale = nullptr;
  const float* dShift = nullptr;
  ConstMatrix dy;
  OutputView dx;
};

using BatchNormKernels = List<ColumnMoments, BatchNorm, BatchNormGradientSums, BatchNormGradient>;

}  // namespace paddle::kernel
