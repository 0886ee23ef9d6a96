#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/math/Function.h"

namespace paddle {

struct PlainRnnSettings {
  Function function;
  bool isSoftmax = false;  // In place of `function`.
  bool reversed = false;
  /// Each sequence starts where the one before it ended, in this batch or the last. The gradient
  /// still stops at its start.
  bool carriesState = false;
};

/// h = activation(x + h′W), for every row of the sequences x.
Value plainRnn(Value x, Value weight, const PlainRnnSettings& settings);

}  // namespace paddle
