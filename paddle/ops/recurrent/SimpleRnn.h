#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Function.h"

namespace paddle {

struct SimpleRnnSettings {
  Function function;
  bool isSoftmax = false;  // In place of `function`.
  bool reversed = false;
  /// Each sequence starts where the one before it ended, in this batch or the last. The gradient
  /// still stops at its start.
  bool carriesState = false;
};

/// h = activation(x + h′W), for every row of the sequences x.
Value simpleRnn(Value x, Value weight, const SimpleRnnSettings& settings);

}  // namespace paddle
