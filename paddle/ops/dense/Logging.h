#pragma once

#include "paddle/graph/Graph.h"

namespace paddle {

/// Logs the mean, variance and range of x in each forward pass.
void logStatistics(Value x);

/// Logs the gradient of x in each backward pass that has one.
Value logGradient(Value x);

}  // namespace paddle
