#pragma once

#include <vector>

#include "paddle/graph/OpContext.h"

namespace paddle {

/// A sparse matrix in CSR format that an op builds on the host, row by row, for a kernel to
/// multiply by.
struct HostCsr {
  std::vector<int32_t> starts{0};  // Each row's first entry, and then the total.
  std::vector<int32_t> columns;
  std::vector<float> values;

  int64_t rows() const { return std::ssize(starts) - 1; }

  /// Keeps the memory.
  void clear();
  /// Appends an entry to the current row.
  void add(int64_t column, float value) {
    columns.push_back(static_cast<int32_t>(column));
    values.push_back(value);
  }
  void endRow() { starts.push_back(static_cast<int32_t>(columns.size())); }

  /// `width` is the number of columns of this matrix.
  void transposeInto(HostCsr& result, int64_t width) const;
  /// Valid until the op returns.
  CsrView onDevice(OpContext& context) const;
};

}  // namespace paddle
