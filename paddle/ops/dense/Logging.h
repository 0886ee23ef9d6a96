#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// Logs the mean, variance and range of x in each forward pass.
void logStatistics(Value x);

/// Logs the gradient of x in each backward pass that has one.
Value logGradient(Value x);

/// Logs the values in each forward pass, value i between `pieces[i]` and `pieces[i + 1]`. Returns
/// the first value.
Value logValues(const std::vector<Value>& values, std::vector<std::string> pieces);

}  // namespace paddle
