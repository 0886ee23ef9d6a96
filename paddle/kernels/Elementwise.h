#pragma once

#include <cmath>

#include "paddle/base/Random.h"
#include "paddle/kernels/Function.h"
#include "paddle/kernels/Kinds.h"

// In each of these the result may take the place of an operand.

namespace paddle::kernel {

struct Fill {
  float value = 0;
  OutputView y;
};

/// y = function(x + bias). With neither, a copy or an addition.
struct Map {
  Function function;
  ConstMatrix x;
  const float* bias = nullptr;
  OutputView y;
  bool isCopyForOthers = false;  // A plain copy, which other threads will read.
};

/// dx = dy ∘ function′(x), given that y = function(x). Most functions need no x.
struct MapGradient {
  Function function;
  ConstMatrix x;
  ConstMatrix y;
  ConstMatrix dy;
  OutputView dx;
};

/// y = a ∘ b. If b has a single column or a single row, that serves for all.
struct Multiply {
  ConstMatrix a;
  ConstMatrix b;
  OutputView y;
};

/// Every column of y is the single column x.
struct RepeatColumn {
  ConstMatrix x;
  OutputView y;
};

/// y = x, but 0 where `rowKeys[row].uniform(column)` is below `rate`.
struct Dropout {
  float rate = 0;
  const RandomKey* rowKeys = nullptr;
  ConstMatrix x;
  OutputView y;
};

/// y = x to the power of its row's exponent.
struct Power {
  const float* exponents = nullptr;
  ConstMatrix x;
  Matrix y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t column) const {
    y.row(row)[column] = std::pow(x.row(row)[column], exponents[row]);
  }
};

/// The derivative of Power by x or by the exponent, with its limit where that would be 0 · ∞.
struct PowerSlope {
  const float* exponents = nullptr;
  ConstMatrix x;
  bool byExponent = false;
  Matrix slope;

  int64_t rows() const { return x.rows; }
  int64_t cols() const { return x.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t column) const {
    const float base = x.row(row)[column];
    const float s = exponents[row];
    float& result = slope.row(row)[column];
    if (byExponent) {
      result = base == 0 ? 0 : std::pow(base, s) * std::log(base);
    } else {
      result = s == 0 ? 0 : s * std::pow(base, s - 1);
    }
  }
};

/// y = x in the rows that have the id `wanted`, and 0 in the others.
struct RowsWithId {
  const int32_t* ids = nullptr;
  int32_t wanted = 0;
  ConstMatrix x;
  OutputView y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t column) const {
    y.write(row, column, ids[row] == wanted ? x.row(row)[column] : 0);
  }
};

/// 1 for each id that is `wanted`, and 0 for the others.
struct MatchId {
  const int32_t* ids = nullptr;
  int64_t count = 0;
  int64_t wanted = 0;
  int32_t* matches = nullptr;

  int64_t rows() const { return count; }
  static int64_t cols() { return 1; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t /*column*/) const {
    matches[row] = ids[row] == wanted ? 1 : 0;
  }
};

/// y = xᵀ. Unlike the others, it cannot work in place.
struct Transpose {
  ConstMatrix x;
  OutputView y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t column) const {
    y.write(row, column, x.row(column)[row]);
  }
};

using ElementwiseKernels = List<Fill, Map, MapGradient, Multiply, RepeatColumn, Dropout, Power,
                                PowerSlope, RowsWithId, MatchId, Transpose>;

}  // namespace paddle::kernel
