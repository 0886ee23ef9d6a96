#pragma once

#include <cmath>

#include "paddle/base/Random.h"
#include "paddle/kernels/Function.h"
#include "paddle/kernels/KernelTraits.h"

// Elementwise kernels. Unless one says otherwise it can run in place: its output may be an input.

namespace paddle::kernel {

struct Fill {
  float value = 0;
  OutputView y;
};

/// y = function(x + bias). With neither it copies x to y, or adds it.
struct Unary {
  Function function;
  ConstMatrix x;
  const float* bias = nullptr;
  OutputView y;
  bool nonTemporal = false;  // A hint, only for a plain copy: other threads will read y.
};

/// dx = dy ∘ function′(x), given that y = function(x). Most functions need no x.
struct UnaryGradient {
  Function function;
  ConstMatrix x;
  ConstMatrix y;
  ConstMatrix dy;
  OutputView dx;
};

/// y = a ∘ b. A b with a single column or a single row is broadcast.
struct Multiply {
  ConstMatrix a;
  ConstMatrix b;
  OutputView y;
};

/// Broadcasts the single column x to every column of y.
struct BroadcastColumn {
  ConstMatrix x;
  OutputView y;
};

/// y = scale · x, but 0 where `rowKeys[row].uniform(column)` is below `rate`.
struct Dropout {
  float rate = 0;
  const RandomKey* rowKeys = nullptr;
  ConstMatrix x;
  OutputView y;
  float scale = 1;
};

/// y = x to the power of its row's exponent.
struct Power {
  const float* exponents = nullptr;
  ConstMatrix x;
  Matrix y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t column) const {
    y.row(row)[column] = std::pow(x.row(row)[column], exponents[row]);
  }
};

/// The derivative of Power by x or by the exponent, with its limit where that would be 0 · ∞.
struct PowerDerivative {
  const float* exponents = nullptr;
  ConstMatrix x;
  bool byExponent = false;
  Matrix derivative;

  int64_t rows() const { return x.rows; }
  int64_t cols() const { return x.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t column) const {
    const float base = x.row(row)[column];
    const float s = exponents[row];
    float& result = derivative.row(row)[column];
    if (byExponent) {
      result = base == 0 ? 0 : std::pow(base, s) * std::log(base);
    } else {
      result = s == 0 ? 0 : s * std::pow(base, s - 1);
    }
  }
};

/// y = x in the rows that have the id `wanted`, and 0 in the others.
struct MaskRowsById {
  const int32_t* ids = nullptr;
  int32_t wanted = 0;
  ConstMatrix x;
  OutputView y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t column) const {
    y.write(row, column, ids[row] == wanted ? x.row(row)[column] : 0);
  }
};

/// 1 for each id that is `wanted`, and 0 for the others.
struct EqualIds {
  const int32_t* ids = nullptr;
  int64_t count = 0;
  int64_t wanted = 0;
  int32_t* matches = nullptr;

  int64_t rows() const { return count; }
  static int64_t cols() { return 1; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t /*column*/) const {
    matches[row] = ids[row] == wanted ? 1 : 0;
  }
};

/// y = 1 where x > threshold, or with `orEqual` x ≥ threshold, and 0 elsewhere.
struct Threshold {
  ConstMatrix x;
  float threshold = 0;
  bool orEqual = false;
  Matrix y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t column) const {
    const float value = x.row(row)[column];
    y.row(row)[column] = value > threshold || (orEqual && value == threshold) ? 1 : 0;
  }
};

struct CastIdsToFloat {
  const int32_t* ids = nullptr;
  Matrix y;  // One column.

  int64_t rows() const { return y.rows; }
  static int64_t cols() { return 1; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t /*column*/) const {
    *y.row(row) = static_cast<float>(ids[row]);
  }
};

/// y[i] = ids[sources[i]], or ids[i] if there are no sources. It cannot run in place.
struct GatherIds {
  const int32_t* ids = nullptr;
  const int32_t* sources = nullptr;
  int64_t count = 0;
  int32_t* y = nullptr;

  int64_t rows() const { return count; }
  static int64_t cols() { return 1; }
  PADDLE_HOST_DEVICE void operator()(int64_t i, int64_t /*column*/) const {
    y[i] = ids[sources ? sources[i] : i];
  }
};

/// y = xᵀ. It cannot run in place.
struct Transpose {
  ConstMatrix x;
  OutputView y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t column) const {
    y.write(row, column, x.row(column)[row]);
  }
};

using ElementwiseKernels =
    List<Fill, Unary, UnaryGradient, Multiply, BroadcastColumn, Dropout, Power, PowerDerivative,
         MaskRowsById, EqualIds, Threshold, CastIdsToFloat, GatherIds, Transpose>;

}  // namespace paddle::kernel
