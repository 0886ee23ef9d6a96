#pragma once

#include "paddle/math/Function.h"
#include "paddle/math/kernels/Kinds.h"
#include "paddle/utils/Random.h"

// In each of these the result may take the place of an operand.

namespace paddle::kernel {

struct Fill {
  float value = 0;
  Sink y;
};

/// y = function(x + bias). With neither, a copy or an addition.
struct Map {
  Function function;
  ConstMatrix x;
  const float* bias = nullptr;
  Sink y;
};

/// dx = dy ∘ function′(x), given that y = function(x). Most functions need no x.
struct MapGradient {
  Function function;
  ConstMatrix x;
  ConstMatrix y;
  ConstMatrix dy;
  Sink dx;
};

/// y = a ∘ b. If b has a single column or a single row, that serves for all.
struct Multiply {
  ConstMatrix a;
  ConstMatrix b;
  Sink y;
};

/// Every column of y is the single column x.
struct RepeatColumn {
  ConstMatrix x;
  Sink y;
};

/// y = x, but 0 where `rowKeys[row].uniform(column)` is below `rate`.
struct Dropout {
  float rate = 0;
  const RandomKey* rowKeys = nullptr;
  ConstMatrix x;
  Sink y;
};

using ElementwiseKernels = List<Fill, Map, MapGradient, Multiply, RepeatColumn, Dropout>;

}  // namespace paddle::kernel
