#pragma once

#include <concepts>
#include <cstdint>

#include "paddle/base/HostDevice.h"
#include "paddle/base/Range.h"

// Views of device memory. They own nothing, and only kernels may dereference their pointers.

namespace paddle {

/// A row-major matrix. `stride` is its leading dimension: the distance between the starts of rows.
template <class T>
struct MatrixView {
  T* data = nullptr;
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t stride = cols;

  PADDLE_HOST_DEVICE T* row(int64_t index) const { return data + index * stride; }
  PADDLE_HOST_DEVICE int64_t size() const { return rows * cols; }
  bool isContiguous() const { return stride == cols; }

  MatrixView rowRange(Range range) const { return {row(range.begin), range.size(), cols, stride}; }
  MatrixView columnRange(Range range) const {
    return {data + range.begin, rows, range.size(), stride};
  }

  template <std::same_as<const T> Const>
  PADDLE_HOST_DEVICE operator MatrixView<Const>() const {
    return {data, rows, cols, stride};
  }
};

using Matrix = MatrixView<float>;
using ConstMatrix = MatrixView<const float>;

/// A kernel's output, which it either overwrites or accumulates into (beta = 0 or 1 in BLAS). The
/// first writer overwrites, so that nothing has to be zeroed beforehand.
struct OutputView : Matrix {
  bool accumulates = false;

  PADDLE_HOST_DEVICE void write(int64_t rowIndex, int64_t column, float x) const {
    float& element = row(rowIndex)[column];
    element = accumulates ? element + x : x;
  }

  OutputView rowRange(Range range) const { return {Matrix::rowRange(range), accumulates}; }
  OutputView columnRange(Range range) const { return {Matrix::columnRange(range), accumulates}; }
};

inline OutputView storeIn(const Matrix& matrix) { return {matrix, false}; }
inline OutputView addTo(const Matrix& matrix) { return {matrix, true}; }

/// A sparse matrix in CSR (compressed sparse row) format. A list of ids is one too: each id is a
/// one-hot row.
struct CsrView {
  int64_t rows = 0;
  int64_t nnz = 0;                         // The number of entries.
  const int32_t* rowOffsets = nullptr;     // Null: row i is entry i.
  const int32_t* columnIndices = nullptr;  // A negative one is padding, and is skipped.
  const float* values = nullptr;           // Null: all are 1.

  PADDLE_HOST_DEVICE int64_t rowOffset(int64_t row) const {
    return rowOffsets ? rowOffsets[row] : row;
  }
  PADDLE_HOST_DEVICE float value(int64_t entry) const { return values ? values[entry] : 1; }
};

/// The sparse gradient of an embedding table, uncoalesced. Entry i adds `scales[i]` times row
/// `sources[i]` of `vectors` to row `rows[i]` of the gradient. A negative row is padding.
struct SparseRowGrad {
  int64_t count = 0;
  const int32_t* rows = nullptr;
  const int32_t* sources = nullptr;
  const float* scales = nullptr;
  ConstMatrix vectors;
};

}  // namespace paddle
