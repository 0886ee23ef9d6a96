#pragma once

#include "paddle/kernels/Elementwise.h"
#include "paddle/tensor/Precision.h"

namespace paddle::kernel {

/// GEMM, the dense matrix multiplication: c = function(op(a) · op(b) + bias), where op may
/// transpose. If c accumulates, its old value is one more summand inside the function.
/// op(a) is m × k, op(b) is k × n, and c is m × n.
struct Gemm {
  ConstMatrix a;
  bool transposeA = false;
  ConstMatrix b;
  bool transposeB = false;
  OutputView c;
  /// Optional, and only on the CPU: a copy of op(b) from `cpu::packB`, which is read instead.
  const float* packedB = nullptr;

  // The epilogue.
  const float* bias = nullptr;  // Optional: n numbers, added to every row.
  Function function;

  Precision precision = Precision::kFloat32;
  bool isInLoop = false;  // A hint: it is one of many between small kernels, as in an RNN.

  int64_t m() const { return c.rows; }
  int64_t n() const { return c.cols; }
  int64_t k() const { return transposeA ? a.rows : a.cols; }

  /// A rough cost on one core.
  double cycles() const {
    return static_cast<double>(c.size()) * static_cast<double>(k() + 8) / 16;
  }

  /// The problem for a tile of c. It cannot use `packedB`.
  Gemm tile(Range rows, Range columns) const {
    return {.a = transposeA ? a.columnRange(rows) : a.rowRange(rows),
            .transposeA = transposeA,
            .b = transposeB ? b.rowRange(columns) : b.columnRange(columns),
            .transposeB = transposeB,
            .c = c.rowRange(rows).columnRange(columns),
            .bias = bias ? bias + columns.begin : nullptr,
            .function = function,
            .precision = precision};
  }

  bool hasEpilogue() const { return bias || !isIdentity(function); }
  /// The epilogue as a pass over the finished c.
  Unary epilogue() const { return {.function = function, .x = c, .bias = bias, .y = storeIn(c)}; }
};

using GemmKernels = List<Gemm>;

}  // namespace paddle::kernel
