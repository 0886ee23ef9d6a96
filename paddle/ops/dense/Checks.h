#pragma once

#include <string>

#include "paddle/graph/Graph.h"
#include "paddle/tensor/Tensor.h"

// Demands that only a batch can be held to. `source` is for the message, as in "layer 'scores'".

namespace paddle {

/// x, with a type that has `width`.
Value checkWidth(Value x, int64_t width, std::string source);
Value checkWidthAs(Value x, Value other, std::string source);

/// Makes a batch fail unless the values have the same number of rows.
void requireSameRows(const std::vector<Value>& values);

// The next three read their input back to the host.

Value checkIdRange(Value ids, IdLimit limit, std::string source);
/// Ids that name one of the columns of `scores`.
Value checkColumnIds(Value ids, Value scores, std::string source);
/// Fails with `problem` if an element of x is 0 or less. A NaN passes, and is found as divergence.
void requirePositive(Value x, std::string problem);

}  // namespace paddle
