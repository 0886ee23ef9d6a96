#pragma once

#include "paddle/kernels/Kinds.h"

namespace paddle::kernel {

/// A softmax never falls below about exp(kLowestLogit) / N, which caps the cross entropy.
inline constexpr float kLowestLogit = -64;

/// Runs of rows in a single column.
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

/// cost = −ln p[label], for each row. kUnseenClass costs −kLowestLogit, as the least likely does.
struct CrossEntropy {
  ConstMatrix p;
  const int32_t* labels = nullptr;
  float* cost = nullptr;
};

/// The gradient at p, or if `throughSoftmax` at the logits behind it: dCost · (p − onehot(label)).
struct CrossEntropyGradient {
  ConstMatrix p;
  const int32_t* labels = nullptr;
  const float* dCost = nullptr;
  bool throughSoftmax = false;
  OutputView dx;
};

/// For each row, 0 if its label is among the `topK` largest scores and 1 if not. Of equal scores
/// the one in the lower column counts as larger. A NaN or kUnseenClass is never among them.
struct MissesTopK {
  ConstMatrix scores;
  const int32_t* labels = nullptr;
  int topK = 1;
  float* misses = nullptr;
};

/// y = 1 where x is above the threshold, or with `orEqual` at it, and 0 elsewhere.
struct Exceeds {
  ConstMatrix x;
  float threshold = 0;
  bool orEqual = false;
  Matrix y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t column) const {
    const float value = x.row(row)[column];
    y.row(row)[column] = value > threshold || (orEqual && value == threshold) ? 1 : 0;
  }
};

struct IdsAsNumbers {
  const int32_t* ids = nullptr;
  Matrix y;  // One column.

  int64_t rows() const { return y.rows; }
  static int64_t cols() { return 1; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t /*column*/) const {
    *y.row(row) = static_cast<float>(ids[row]);
  }
};

using ClassificationKernels = List<Softmax, SoftmaxGradient, CrossEntropy, CrossEntropyGradient,
                                   MissesTopK, Exceeds, IdsAsNumbers>;

}  // namespace paddle::kernel
