#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Function.h"

namespace paddle {

struct SimpleRnnSettings {
  Function function;
  bool isSoftmax = false;  // If set, `function` is ignored.
  bool reversed = false;
  /// Each sequence starts from the last state of the sequence before it, even across batches. The
  /// gradient still stops at the start of each sequence.
  bool carriesState = false;
};

/// An Elman RNN over the sequences x: h = activation(x + h′W), where h′ is the previous step's h.
Value simpleRnn(Value x, Value weight, const SimpleRnnSettings& settings);

}  // namespace paddle
