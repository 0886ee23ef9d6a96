#pragma once

#include <span>

#include "paddle/kernels/Kinds.h"

// The gradient of a table touches few of its rows, and travels as SparseRowGrad. These kernels cost
// what the terms cost, whatever the table's size, and add in the order given.

namespace paddle::kernel {

/// Writes a term for each entry of x, whose source is `firstSource` plus the entry's row.
struct BuildSparseGrad {
  CsrView x;
  int32_t firstSource = 0;
  int32_t* rows = nullptr;
  int32_t* sources = nullptr;
  float* scales = nullptr;
};

/// Distinct rows of a table, with a gradient for each.
struct CoalescedRows {
  int32_t* count = nullptr;
  int32_t* rows = nullptr;
  Matrix sums;  // With room for every term.
};

/// By a hash, since the frequent ids of a vocabulary are often the low ones. Padding is no one's.
PADDLE_PORTABLE inline bool belongsTo(Partition share, int32_t row) {
  const uint64_t hash = static_cast<uint32_t>(row) * 0x9E3779B9U;
  return (row >= 0) & (static_cast<int>(hash * share.count >> 32) == share.index);
}

/// Sums the terms of each row. Every row belongs to one `share`, and the others skip it.
struct CoalesceRows {
  static constexpr bool kHasHostLists = true;
  std::span<const SparseRowGrad> terms;
  Partition share;
  CoalescedRows merged;
};

/// Adds those terms that lie within `rows` to a gradient as large as the table.
struct ScatterAddRows {
  static constexpr bool kHasHostLists = true;
  std::span<const SparseRowGrad> terms;
  Range rows;
  Matrix table;
};

/// Zeroes the rows that ScatterAddRows wrote to.
struct ClearRows {
  static constexpr bool kHasHostLists = true;
  std::span<const SparseRowGrad> terms;
  Range rows;
  Matrix table;
};

using SparseRowGradKernels = List<BuildSparseGrad, CoalesceRows, ScatterAddRows, ClearRows>;

}  // namespace paddle::kernel
