#pragma once

#include "paddle/kernels/KernelTraits.h"

// Layer norm and RMS norm. Each row becomes x̂ = (x − mean) / √(mean (x − mean)² + ε), where the
// RMS norm takes the mean of x to be 0.

namespace paddle::kernel {

struct RowNormSettings {
  bool centers = true;
  float epsilon = 0;
};

/// y = x̂ ∘ gain + bias
struct RowNorm {
  RowNormSettings settings;
  ConstMatrix x;
  const float* gain = nullptr;
  const float* bias = nullptr;  // Optional.
  Matrix y;
};

/// With g = dy ∘ gain: dx = (g − mean g − x̂ · mean (g ∘ x̂)) / √(…), where the RMS norm has no
/// mean g. Either output may be left out.
struct RowNormGradient {
  RowNormSettings settings;
  ConstMatrix x;
  const float* gain = nullptr;
  ConstMatrix dy;
  OutputView dx;
  Matrix dGainOfRows;  // dy ∘ x̂
};

using RowNormsKernels = List<RowNorm, RowNormGradient>;

}  // namespace paddle::kernel
