#pragma once

#include "paddle/graph/Graph.h"

// Ops that reduce each row to one number or one id.

namespace paddle {

/// The sum of each row, as a value of width 1.
Value rowSum(Value x);

/// The index of each row's maximum, as an id. The first one wins a tie.
Value argmax(Value x);

/// Samples an index for each row, with the row as probabilities. The last index gets whatever
/// probability the others leave.
Value multinomial(Value x);

}  // namespace paddle
