#pragma once

#include "paddle/graph/Graph.h"

// Ops that reduce each row to one number or one id.

namespace paddle {

/// The sum of each row, as a column.
Value rowSum(Value x);

/// The column of each row's largest value; the first one on a tie.
Value argmax(Value x);

/// A column for each row, drawn with the probabilities x. The last takes whatever is left of 1.
Value multinomial(Value x);

}  // namespace paddle
