#pragma once

#include <span>

#include "paddle/kernels/KernelTraits.h"

// Kernels on SparseRowGrad, the gradient of an embedding table of which a batch touches few rows.
// Their cost is proportional to the entries, whatever the number of rows, and they add the entries
// in order.

namespace paddle::kernel {

/// Writes an entry of the gradient for each entry of x. Its source is `firstSource` plus its row in
/// x.
struct BuildSparseGrad {
  CsrView x;
  int32_t firstSource = 0;
  int32_t* rows = nullptr;
  int32_t* sources = nullptr;
  float* scales = nullptr;
};

/// A coalesced sparse gradient: distinct rows, with a sum for each.
struct CoalescedRows {
  int32_t* count = nullptr;
  int32_t* rows = nullptr;
  Matrix sums;  // With room for every entry of the partition.
};

/// Whether a partition owns a row. Rows are hashed, since the frequent ids of a vocabulary are
/// often the low ones. No partition owns padding.
PADDLE_HOST_DEVICE inline bool belongsTo(Partition partition, int32_t row) {
  const uint64_t hash = static_cast<uint32_t>(row) * 0x9E3779B9U;
  return (row >= 0) & (static_cast<int>(hash * partition.count >> 32) == partition.index);
}

/// Sums the entries of each row that `partition` owns, and skips the others.
struct CoalesceRows {
  static constexpr bool kHasHostLists = true;
  std::span<const SparseRowGrad> grads;
  Partition partition;
  CoalescedRows coalesced;
};

/// Adds the entries that lie within `rows` to a dense gradient.
struct ScatterAddRows {
  static constexpr bool kHasHostLists = true;
  std::span<const SparseRowGrad> grads;
  Range rows;
  Matrix dense;
};

/// Zeroes the rows that ScatterAddRows wrote to.
struct ClearRows {
  static constexpr bool kHasHostLists = true;
  std::span<const SparseRowGrad> grads;
  Range rows;
  Matrix dense;
};

using SparseRowGradKernels = List<BuildSparseGrad, CoalesceRows, ScatterAddRows, ClearRows>;

}  // namespace paddle::kernel
