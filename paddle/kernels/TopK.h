#pragma once

#include "paddle/kernels/KernelTraits.h"

namespace paddle::kernel {

/// The top-k error of each row: 0 if its label is among the `topK` largest scores, and 1 if not. A
/// tie goes to the lower column. A NaN score or kUnseenClass is always an error.
struct TopKError {
  ConstMatrix scores;
  const int32_t* labels = nullptr;
  int topK = 1;
  float* errors = nullptr;
};

using TopKKernels = List<TopKError>;

}  // namespace paddle::kernel
