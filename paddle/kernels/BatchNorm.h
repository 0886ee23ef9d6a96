#pragma once

#include "paddle/kernels/Kinds.h"

// Each matrix has a row for every cell of every image, and a column for each channel. A GPU adds up
// its columns in two stages, and keeps the first stage's sums in the rows of `partialSums`.

namespace paddle::kernel {

/// x̂ = (x − mean) / √(max(variance, 0) + epsilon), for each channel.
struct Standardization {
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

/// y = scale · x̂ + shift + residual, and then ReLU if it `rectifies`.
struct BatchNorm {
  ConstMatrix x;
  Standardization by;
  const float* scale = nullptr;
  const float* shift = nullptr;  // Optional,
  ConstMatrix residual;          // and so is this.
  bool rectifies = false;
  Matrix y;
};

/// The first half of BatchNorm's backward pass. It takes dy back through the ReLU in place, hands
/// it to `dResidual` if that is given, and finds the gradients of the scale and the shift.
struct BatchNormSums {
  ConstMatrix x;
  Standardization by;
  bool rectifies = false;
  ConstMatrix y;
  Matrix dy;
  OutputView dResidual;
  Matrix partialSums;
  float* dScale = nullptr;
  float* dShift = nullptr;
};

/// The second half, given that the moments were those of x.
struct BatchNormGradient {
  ConstMatrix x;
  Standardization by;
  const float* scale = nullptr;
  const float* dScale = nullptr;
  const float* dShift = nullptr;
  ConstMatrix dy;
  OutputView dx;
};

using BatchNormKernels = List<ColumnMoments, BatchNorm, BatchNormSums, BatchNormGradient>;

}  // namespace paddle::kernel
