#pragma once

#include <vector>

#include "paddle/parameter/Parameter.h"

namespace paddle {

/// Magnitude pruning, by the parameter's hooks: zeroes all but its largest values, and returns a
/// mask with 1 for those that are kept. Without a hook it does nothing, and the mask is empty.
std::vector<float> prune(Parameter& parameter);

}  // namespace paddle
