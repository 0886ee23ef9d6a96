#pragma once

#include "paddle/kernels/Kinds.h"

// A matrix that many small products share, laid out once in the order in which they read it: as
// panels of kPanelWidth columns, one below the other. The order inside one is the back end's own.

namespace paddle::kernel {

inline constexpr int64_t kPanelWidth = 64;

/// Lays out b, or its transpose.
struct PackPanels {
  ConstMatrix b;
  bool transposeB = false;
  Matrix panels;
};

/// c = a · the matrix in `panels`
struct PanelMatMul {
  ConstMatrix a;
  ConstMatrix panels;
  OutputView c;
};

using PackedGemmKernels = List<PackPanels, PanelMatMul>;

}  // namespace paddle::kernel
