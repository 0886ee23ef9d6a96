#pragma once

#include "paddle/base/Random.h"
#include "paddle/kernels/KernelTraits.h"

namespace paddle::kernel {

/// The column y holds the sum of each row of x, or of x ∘ factor if that is given.
struct RowSums {
  ConstMatrix x;
  ConstMatrix factor;
  OutputView y;
};

/// The row y holds the sum of each column of x.
struct ColumnSums {
  ConstMatrix x;
  OutputView y;
};

/// Adds all of x to `total`.
struct AddToTotal {
  ConstMatrix x;
  double* total = nullptr;
};

/// The argmax of each row: the column of its largest value, the first one on a tie.
struct Argmax {
  ConstMatrix x;
  int32_t* ids = nullptr;

  int64_t rows() const { return x.rows; }
  static int64_t cols() { return 1; }
  int64_t cycles() const { return 2 * x.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t /*column*/) const {
    const float* values = x.row(row);
    int32_t best = 0;
    for (int32_t j = 1; j < x.cols; ++j) best = values[j] > values[best] ? j : best;
    ids[row] = best;
  }
};

/// Samples a column from the probabilities in each row: the first at which the cumulative sum
/// exceeds a uniform draw, or else the last.
struct Multinomial {
  const RandomKey* rowKeys = nullptr;
  ConstMatrix x;
  int32_t* ids = nullptr;

  int64_t rows() const { return x.rows; }
  static int64_t cols() { return 1; }
  int64_t cycles() const { return 2 * x.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t /*column*/) const {
    const float draw = rowKeys[row].uniform(0);
    double total = 0;
    int32_t j = 0;
    for (; j < x.cols - 1; ++j) {
      total += x.row(row)[j];
      if (total > draw) break;
    }
    ids[row] = j;
  }
};

using ReductionsKernels = List<RowSums, ColumnSums, AddToTotal, Argmax, Multinomial>;

}  // namespace paddle::kernel
