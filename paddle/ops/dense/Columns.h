#pragma once

#include "paddle/base/Range.h"
#include "paddle/graph/Graph.h"

namespace paddle {

/// The parts' rows, side by side.
Value concat(const std::vector<Value>& parts);

/// Those columns of each row.
Value columnsOf(Value x, Range range);

/// The sum of each row, as a column.
Value sumEachRow(Value x);

}  // namespace paddle
