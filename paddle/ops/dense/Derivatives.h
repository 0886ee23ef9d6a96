#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/kernels/Function.h"

namespace paddle {

/// function′(x), given y = function(x), as ops that can be differentiated again. At a kink it
/// agrees with the backward pass.
Value derivativeOf(const Function& function, Value x, Value y);

}  // namespace paddle
