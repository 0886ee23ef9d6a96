#pragma once

#include "paddle/math/kernels/Kinds.h"

namespace paddle::kernel {

/// The column y holds the sum of each row of x, or of x ∘ factor if that is given.
struct SumEachRow {
  ConstMatrix x;
  ConstMatrix factor;
  Sink y;
};

/// The row y holds the sum of each column of x.
struct SumEachColumn {
  ConstMatrix x;
  Sink y;
};

/// Adds all of x to `total`.
struct AddToTotal {
  ConstMatrix x;
  double* total = nullptr;
};

using ReductionsKernels = List<SumEachRow, SumEachColumn, AddToTotal>;

}  // namespace paddle::kernel
