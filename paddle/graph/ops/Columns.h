#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// The parts' rows, side by side.
Value concat(const std::vector<Value>& parts);

/// The sum of each row, as a column.
Value sumEachRow(Value x);

}  // namespace paddle
