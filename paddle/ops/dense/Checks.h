#pragma once

#include <string>

#include "paddle/graph/Graph.h"
#include "paddle/tensor/Tensor.h"

// Checks that need the batch, and so run as ops. `source` names the value in the error message, as
// in "layer 'scores'".

namespace paddle {

/// Checks that x, whose width is variable, has `width`, and returns it with that width in its type.
Value checkWidth(Value x, int64_t width, std::string source);
/// Checks that x is as wide as `other`, and returns it.
Value checkWidthAs(Value x, Value other, std::string source);

/// Checks that the values have the same number of rows.
void requireSameRows(const std::vector<Value>& values);

// The checks below copy their input to the host, which synchronizes a GPU.

/// Checks that the ids are within `limit`, and returns them.
Value checkIdRange(Value ids, IdLimit limit, std::string source);
/// Checks that the ids are column indices of `scores`, and returns them.
Value checkColumnIds(Value ids, Value scores, std::string source);
/// Fails with the message `problem` if an element of x is 0 or less. A NaN passes, and is reported
/// later as divergence.
void requirePositive(Value x, std::string problem);

}  // namespace paddle
