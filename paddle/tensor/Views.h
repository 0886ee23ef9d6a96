#pragma once

#include <concepts>
#include <cstdint>

#include "paddle/base/Portable.h"
#include "paddle/base/Range.h"

// Views of device memory. They own nothing, and only kernels may follow their pointers.

namespace paddle {

/// Row-major, with `stride` numbers from the start of one row to the next.
template <class T>
struct MatrixView {
  T* data = nullptr;
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t stride = cols;

  PADDLE_PORTABLE T* row(int64_t index) const { return data + index * stride; }
  PADDLE_PORTABLE int64_t size() const { return rows * cols; }
  bool isPacked() const { return stride == cols; }

  MatrixView rowRange(Range range) const { return {row(range.begin), range.size(), cols, stride}; }
  MatrixView columnRange(Range range) const {
    return {data + range.begin, rows, range.size(), stride};
  }

  template <std::same_as<const T> Const>
  PADDLE_PORTABLE operator MatrixView<Const>() const {
    return {data, rows, cols, stride};
  }
};

using Matrix = MatrixView<float>;
using ConstMatrix = MatrixView<const float>;

/// Where a kernel's result goes. The first writer stores and later ones add, so that nothing has
/// to be zeroed beforehand.
struct OutputView : Matrix {
  bool adds = false;

  PADDLE_PORTABLE void write(int64_t rowIndex, int64_t column, float x) const {
    float& place = row(rowIndex)[column];
    place = adds ? place + x : x;
  }

  OutputView columnRange(Range range) const { return {Matrix::columnRange(range), adds}; }
};

inline OutputView storeIn(const Matrix& matrix) { return {matrix, false}; }
inline OutputView addTo(const Matrix& matrix) { return {matrix, true}; }

/// Compressed sparse rows. A list of ids is one too: each id is a row with a single 1 in it.
struct CsrView {
  int64_t rows = 0;
  int64_t entries = 0;
  const int32_t* starts = nullptr;   // Null: row i is entry i.
  const int32_t* columns = nullptr;  // A negative one is padding, and counts for nothing.
  const float* values = nullptr;     // Null: all are 1.

  PADDLE_PORTABLE int64_t start(int64_t row) const { return starts ? starts[row] : row; }
  PADDLE_PORTABLE float value(int64_t entry) const { return values ? values[entry] : 1; }
};

/// A gradient of a table, as a list of terms: for each i, row `rows[i]` of the table gains
/// `scales[i]` times row `sources[i]` of `vectors`. A negative row is padding.
struct SparseRowGrad {
  int64_t count = 0;
  const int32_t* rows = nullptr;
  const int32_t* sources = nullptr;
  const float* scales = nullptr;
  ConstMatrix vectors;
};

}  // namespace paddle
