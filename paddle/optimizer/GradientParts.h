#pragma once

#include "paddle/parameter/Gradient.h"

namespace paddle {

/// Everything that adds up to one parameter's gradient, in one memory and in thread order.
struct GradientParts {
  std::vector<const float*> dense;
  std::vector<SparseRowGrad> terms;

  void clear() {
    dense.clear();
    terms.clear();
  }

  void add(const Gradient& gradient) {
    if (gradient.dense()) dense.push_back(gradient.dense());
    if (gradient.sparse().count > 0) terms.push_back(gradient.sparse());
  }
};

}  // namespace paddle
