#pragma once

#include "paddle/math/kernels/Kinds.h"

namespace paddle::kernel {

/// c = a · b
struct MatMul {
  ConstMatrix a;
  bool transposeA = false;
  ConstMatrix b;
  bool transposeB = false;
  Sink c;
};

/// c = a · b, reading only the rows of b that a names.
struct SparseMatMul {
  SparseRows a;
  ConstMatrix b;
  Sink c;
};

/// Writes sparse rows out in full. Repeated columns add up, unless `onesOnly` asks just for a 1 in
/// each column that has an entry.
struct ToDense {
  SparseRows x;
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

using ProductsKernels = List<MatMul, SparseMatMul, ToDense>;

}  // namespace paddle::kernel
