#pragma once

#include "paddle/kernels/Kinds.h"
#include "paddle/kernels/LongSums.h"

namespace paddle::kernel {

/// c = a · b, reading only the rows of b that a names.
struct SparseMatMul {
  CsrView a;
  ConstMatrix b;
  OutputView c;
};

/// Writes sparse rows out in full. Repeated columns add up, unless `onesOnly` asks just for a 1 in
/// each column that has an entry.
struct ToDense {
  CsrView x;
  bool onesOnly = false;
  Matrix y;  // Already zeroed.

  int64_t rows() const { return x.rows; }
  static int64_t cols() { return 1; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t /*column*/) const {
    for (int64_t entry = x.start(row); entry < x.start(row + 1); ++entry) {
      if (x.columns[entry] < 0) continue;
      float& place = y.row(row)[x.columns[entry]];
      place = onesOnly ? 1 : place + x.value(entry);
    }
  }
};

/// Σ a ∘ b, in several partial sums, which a compiler may keep in one vector.
PADDLE_PORTABLE inline float innerProduct(const float* a, const float* b, int64_t count) {
  if (count > kLongRow) return sumOf({0, count}, [&](int64_t i) { return a[i] * b[i]; });
  constexpr int kParts = 8;
  float parts[kParts] = {};
  int64_t i = 0;
  for (; i + kParts <= count; i += kParts) {
    for (int part = 0; part < kParts; ++part) parts[part] += a[i + part] * b[i + part];
  }
  float total = 0;
  for (; i < count; ++i) total += a[i] * b[i];
  for (const float part : parts) total += part;
  return total;
}

/// The same for one of a's sparse rows.
PADDLE_PORTABLE inline float innerProduct(const CsrView& a, int64_t row, const float* b) {
  return sumOf({a.start(row), a.start(row + 1)},
               [&](int64_t entry) { return a.value(entry) * b[a.columns[entry]]; });
}

// In the next three, a row of `blocks` is K blocks of M numbers. `perBlock` is K wide and `vector`
// is M wide. Each kernel computes one of the three from the other two.

/// Block k is perBlock[k] · vector.
struct ScaleIntoBlocks {
  ConstMatrix perBlock;
  ConstMatrix vector;
  OutputView blocks;

  int64_t rows() const { return blocks.rows; }
  int64_t cols() const { return perBlock.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t k) const {
    const float scale = perBlock.row(row)[k];
    for (int64_t j = 0; j < vector.cols; ++j)
      blocks.write(row, k * vector.cols + j, scale * vector.row(row)[j]);
  }
};

/// perBlock[k] = Σ vector ∘ block k
struct DotEachBlock {
  ConstMatrix vector;
  ConstMatrix blocks;
  OutputView perBlock;

  int64_t rows() const { return perBlock.rows; }
  int64_t cols() const { return perBlock.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t k) const {
    const float* block = blocks.row(row) + k * vector.cols;
    perBlock.write(row, k, innerProduct(vector.row(row), block, vector.cols));
  }
};

/// vector = Σ perBlock[k] · block k
struct CombineBlocks {
  ConstMatrix perBlock;
  ConstMatrix blocks;
  OutputView vector;

  int64_t rows() const { return vector.rows; }
  int64_t cols() const { return vector.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t j) const {
    const float total = sumOf({0, perBlock.cols}, [&](int64_t k) {
      return perBlock.row(row)[k] * blocks.row(row)[k * vector.cols + j];
    });
    vector.write(row, j, total);
  }
};

/// In each row, y[i] = Σ taps[j] · x[(i + step · (j − center)) mod the width of x].
struct CircularConvolution {
  ConstMatrix x;
  ConstMatrix taps;
  int64_t center = 0;
  int64_t step = 1;
  OutputView y;

  int64_t rows() const { return y.rows; }
  int64_t cols() const { return y.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t i) const {
    const float total = sumOf({0, taps.cols}, [&](int64_t j) {
      const int64_t at = (i + step * (j - center)) % x.cols;
      return taps.row(row)[j] * x.row(row)[at < 0 ? at + x.cols : at];
    });
    y.write(row, i, total);
  }
};

/// c = a · bᵀ, reading only the columns of b that a names.
struct SparseMatMulTransposed {
  CsrView a;
  ConstMatrix b;
  OutputView c;

  int64_t rows() const { return c.rows; }
  int64_t cols() const { return c.cols; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t column) const {
    c.write(row, column, innerProduct(a, row, b.row(column)));
  }
};

/// The gradient of that b: db += dcᵀ · a.
struct AddToNamedColumns {
  CsrView a;
  ConstMatrix dc;
  Matrix db;

  int64_t rows() const { return db.rows; }
  static int64_t cols() { return 1; }
  PADDLE_PORTABLE void operator()(int64_t n, int64_t /*column*/) const {
    for (int64_t row = 0; row < a.rows; ++row) {
      for (int64_t entry = a.start(row); entry < a.start(row + 1); ++entry)
        db.row(n)[a.columns[entry]] += a.value(entry) * dc.row(row)[n];
    }
  }
};

PADDLE_PORTABLE inline int64_t rowOfEntry(const CsrView& x, int64_t entry) {
  int64_t low = 0;
  for (int64_t high = x.rows; high - low > 1;) {
    const int64_t middle = (low + high) / 2;
    (x.start(middle) <= entry ? low : high) = middle;
  }
  return low;
}

/// Those elements of a · bᵀ for which `pattern` has an entry.
struct MatMulAtEntries {
  CsrView pattern;
  ConstMatrix a;
  ConstMatrix b;
  float* perEntry = nullptr;

  int64_t rows() const { return pattern.entries; }
  static int64_t cols() { return 1; }
  PADDLE_PORTABLE void operator()(int64_t entry, int64_t /*column*/) const {
    perEntry[entry] =
        innerProduct(a.row(rowOfEntry(pattern, entry)), b.row(pattern.columns[entry]), a.cols);
  }
};

/// The same for a sparse a.
struct SparseMatMulAtEntries {
  CsrView pattern;
  CsrView a;
  ConstMatrix b;
  float* perEntry = nullptr;

  int64_t rows() const { return pattern.entries; }
  static int64_t cols() { return 1; }
  PADDLE_PORTABLE void operator()(int64_t entry, int64_t /*column*/) const {
    perEntry[entry] = innerProduct(a, rowOfEntry(pattern, entry), b.row(pattern.columns[entry]));
  }
};

/// The sum of each sparse row's values.
struct SumEachSparseRow {
  CsrView x;
  float* perRow = nullptr;

  int64_t rows() const { return x.rows; }
  static int64_t cols() { return 1; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t /*column*/) const {
    perRow[row] =
        sumOf({x.start(row), x.start(row + 1)}, [&](int64_t entry) { return x.value(entry); });
  }
};

/// Gives each entry of `pattern` the number of its row in `perRow`.
struct SpreadOverEntries {
  CsrView pattern;
  const float* perRow = nullptr;
  OutputView perEntry;

  int64_t rows() const { return pattern.entries; }
  static int64_t cols() { return 1; }
  PADDLE_PORTABLE void operator()(int64_t entry, int64_t /*column*/) const {
    perEntry.write(entry, 0, perRow[rowOfEntry(pattern, entry)]);
  }
};

/// y[i] = ids[sources[i]], or ids[i] if there are no sources.
struct PickIds {
  const int32_t* ids = nullptr;
  const int32_t* sources = nullptr;
  int64_t count = 0;
  int32_t* y = nullptr;

  int64_t rows() const { return count; }
  static int64_t cols() { return 1; }
  PADDLE_PORTABLE void operator()(int64_t i, int64_t /*column*/) const {
    y[i] = ids[sources ? sources[i] : i];
  }
};

using ProductsKernels =
    List<SparseMatMul, ToDense, ScaleIntoBlocks, DotEachBlock, CombineBlocks, CircularConvolution,
         SparseMatMulTransposed, AddToNamedColumns, MatMulAtEntries, SparseMatMulAtEntries,
         SumEachSparseRow, SpreadOverEntries, PickIds>;

}  // namespace paddle::kernel
