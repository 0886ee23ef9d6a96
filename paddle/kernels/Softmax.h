#pragma once

#include "paddle/kernels/KernelTraits.h"

// Softmax, and the cross entropy of its result.

namespace paddle::kernel {

/// A softmax never falls below about exp(kLowestLogit) / N, which caps the cross entropy.
inline constexpr float kLowestLogit = -64;

/// Segments of a matrix with one column, for a softmax over each sequence.
struct Segments {
  int64_t count = 0;
  const int32_t* starts = nullptr;
};

/// y = e / Σ e, e = exp(max(x − max x, kLowestLogit)), over each row or else each segment.
struct Softmax {
  ConstMatrix x;
  Segments segments;
  Matrix y;
};

/// dx = y ∘ (dy − Σ dy ∘ y)
struct SoftmaxGradient {
  ConstMatrix y;
  ConstMatrix dy;
  Segments segments;
  OutputView dx;
};

/// cost = −ln p[label], for each row. kUnseenClass costs −kLowestLogit, like the least likely
/// class.
struct CrossEntropy {
  ConstMatrix p;
  const int32_t* labels = nullptr;
  float* cost = nullptr;
};

/// The gradient with respect to p, or if `throughSoftmax` with respect to the logits: dCost · (p −
/// onehot(label)).
struct CrossEntropyGradient {
  ConstMatrix p;
  const int32_t* labels = nullptr;
  const float* dCost = nullptr;
  bool throughSoftmax = false;
  OutputView dx;
};

using SoftmaxKernels = List<Softmax, SoftmaxGradient, CrossEntropy, CrossEntropyGradient>;

}  // namespace paddle::kernel
