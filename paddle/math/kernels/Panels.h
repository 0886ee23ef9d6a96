#pragma once

#include "paddle/math/kernels/Kinds.h"

// A matrix that many small products share, laid out once in the order in which they read it: as
// panels of kPanelWidth columns, one below the other. The last is filled up with zeros.

namespace paddle::kernel {

inline constexpr int64_t kPanelWidth = 64;

/// Lays out b, or its transpose.
struct PackPanels {
  ConstMatrix b;
  bool transposeB = false;
  Matrix panels;

  int64_t rows() const { return panels.rows; }
  static int64_t cols() { return 1; }
  PADDLE_PORTABLE void operator()(int64_t row, int64_t /*column*/) const {
    const int64_t depth = transposeB ? b.cols : b.rows;
    const int64_t width = transposeB ? b.rows : b.cols;
    const int64_t k = row % depth;
    const int64_t first = row / depth * kPanelWidth;
    for (int64_t j = first; j < first + kPanelWidth; ++j)
      panels.row(row)[j - first] = j >= width ? 0 : transposeB ? b.row(j)[k] : b.row(k)[j];
  }
};

/// c = a · the matrix in `panels`
struct PanelMatMul {
  ConstMatrix a;
  ConstMatrix panels;
  Sink c;
};

using PanelsKernels = List<PackPanels, PanelMatMul>;

}  // namespace paddle::kernel
