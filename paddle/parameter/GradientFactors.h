#pragma once

#include "paddle/kernels/RowStack.h"

namespace paddle {

/// xᵀ · dy, not yet multiplied.
struct GradientFactors {
  ConstMatrix x;
  ConstMatrix dy;
};

/// A sum of such products, which is the product of their stacked rows.
class FactorStack {
 public:
  explicit FactorStack(Device& device) : x_(device), dy_(device) {}

  void add(const GradientFactors& factors, bool isForOthers = false) {
    x_.append(factors.x, isForOthers);
    dy_.append(factors.dy, isForOthers);
  }
  void clear() {
    x_.clear();
    dy_.clear();
  }

  GradientFactors sum() const { return {x_.matrix(), dy_.matrix()}; }

 private:
  RowStack x_;
  RowStack dy_;
};

}  // namespace paddle
