#pragma once

#include "paddle/base/Random.h"
#include "paddle/parameter/Parameter.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// Draws the starting values that the config asks for. They depend on the seed and on the
/// parameter's name, and not on the other parameters or the number of threads.
void randomize(Parameter& parameter, RandomKey seed, Workers& workers);

}  // namespace paddle
