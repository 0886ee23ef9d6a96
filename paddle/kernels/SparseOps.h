#pragma once

#include "paddle/kernels/KernelTraits.h"
#include "paddle/kernels/LongSums.h"

// Kernels on sparse matrices in CSR format: sparse-dense matmul (SpMM), and sampled dense-dense
// matmul (SDDMM).

namespace paddle::kernel {

/// SpMM: c = a · b. With ids for a, it is an embedding lookup, or a gather of rows.
struct CsrMatmul {
  CsrView a;
  ConstMatrix b;
  OutputView c;
};

/// Converts to a dense matrix. Repeated columns add up, unless `onesOnly` asks for a 1 in each
/// column that has an entry.
struct CsrToDense {
  CsrView x;
  bool onesOnly = false;
  Matrix y;  // Already zeroed.

  int64_t rows() const { return x.rows; }
  static int64_t cols() { return 1; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t /*column*/) const {
    for (int64_t entry = x.rowOffset(row); entry < x.rowOffset(row + 1); ++entry) {
      if (x.columnIndices[entry] < 0) continue;
      float& element = y.row(row)[x.columnIndices[entry]];
      element = onesOnly ? 1 : element + x.value(entry);
    }
  }
};

/// The dot product of one row of a with b.
PADDLE_HOST_DEVICE inline float csrRowDot(const CsrView& a, int64_t row, const float* b) {
  return sumOf({a.rowOffset(row), a.rowOffset(row + 1)},
               [&](int64_t entry) { return a.value(entry) * b[a.columnIndices[entry]]; });
}

/// c = a · bᵀ
struct CsrMatmulTransposed {
  CsrView a;
  ConstMatrix b;
  OutputView c;

  int64_t rows() const { return c.rows; }
  int64_t cols() const { return c.cols; }
  int64_t cycles() const { return 4 * a.nnz / (a.rows + 1); }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t column) const {
    c.write(row, column, csrRowDot(a, row, b.row(column)));
  }
};

/// The gradient of its b: db += dcᵀ · a.
struct CsrMatmulTransposedGradient {
  CsrView a;
  ConstMatrix dc;
  Matrix db;

  int64_t rows() const { return db.rows; }
  static int64_t cols() { return 1; }
  int64_t cycles() const { return 4 * a.nnz; }
  PADDLE_HOST_DEVICE void operator()(int64_t n, int64_t /*column*/) const {
    for (int64_t row = 0; row < a.rows; ++row) {
      for (int64_t entry = a.rowOffset(row); entry < a.rowOffset(row + 1); ++entry)
        db.row(n)[a.columnIndices[entry]] += a.value(entry) * dc.row(row)[n];
    }
  }
};

/// The row that holds an entry, by binary search.
PADDLE_HOST_DEVICE inline int64_t rowOfEntry(const CsrView& x, int64_t entry) {
  int64_t low = 0;
  for (int64_t high = x.rows; high - low > 1;) {
    const int64_t middle = (low + high) / 2;
    (x.rowOffset(middle) <= entry ? low : high) = middle;
  }
  return low;
}

/// SDDMM: the elements of a · bᵀ at which `pattern` has an entry.
struct Sddmm {
  CsrView pattern;
  ConstMatrix a;
  ConstMatrix b;
  float* perEntry = nullptr;

  int64_t rows() const { return pattern.nnz; }
  static int64_t cols() { return 1; }
  int64_t cycles() const { return 50 + a.cols; }
  PADDLE_HOST_DEVICE void operator()(int64_t entry, int64_t /*column*/) const {
    perEntry[entry] =
        dotProduct(a.row(rowOfEntry(pattern, entry)), b.row(pattern.columnIndices[entry]), a.cols);
  }
};

/// SDDMM with a sparse a.
struct CsrSddmm {
  CsrView pattern;
  CsrView a;
  ConstMatrix b;
  float* perEntry = nullptr;

  int64_t rows() const { return pattern.nnz; }
  static int64_t cols() { return 1; }
  int64_t cycles() const { return 50 + 4 * a.nnz / (a.rows + 1); }
  PADDLE_HOST_DEVICE void operator()(int64_t entry, int64_t /*column*/) const {
    perEntry[entry] = csrRowDot(a, rowOfEntry(pattern, entry), b.row(pattern.columnIndices[entry]));
  }
};

/// The sum of each sparse row's values.
struct CsrRowSums {
  CsrView x;
  float* perRow = nullptr;

  int64_t rows() const { return x.rows; }
  static int64_t cols() { return 1; }
  PADDLE_HOST_DEVICE void operator()(int64_t row, int64_t /*column*/) const {
    perRow[row] = sumOf({x.rowOffset(row), x.rowOffset(row + 1)},
                        [&](int64_t entry) { return x.value(entry); });
  }
};

/// Broadcasts the value that `perRow` has for each row to that row's entries in `pattern`.
struct CsrBroadcastRows {
  CsrView pattern;
  const float* perRow = nullptr;
  OutputView perEntry;

  int64_t rows() const { return pattern.nnz; }
  static int64_t cols() { return 1; }
  PADDLE_HOST_DEVICE void operator()(int64_t entry, int64_t /*column*/) const {
    perEntry.write(entry, 0, perRow[rowOfEntry(pattern, entry)]);
  }
};

using SparseOpsKernels =
    List<CsrMatmul, CsrToDense, CsrMatmulTransposed, CsrMatmulTransposedGradient, Sddmm, CsrSddmm,
         CsrRowSums, CsrBroadcastRows>;

}  // namespace paddle::kernel
