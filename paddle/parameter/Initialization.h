#pragma once

#include "paddle/base/Random.h"
#include "paddle/parameter/Parameter.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// Draws the initial values from the distribution in the config. They depend on the seed and on the
/// parameter's name, and not on other parameters or on the number of threads or ranks.
void randomize(Parameter& parameter, RandomKey seed, Workers& workers);

}  // namespace paddle
