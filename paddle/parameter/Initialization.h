#pragma once

#include "paddle/math/Workers.h"
#include "paddle/parameter/Parameter.h"
#include "paddle/utils/Random.h"

namespace paddle {

/// Draws the starting values that the config asks for. They depend on the seed and on the
/// parameter's name, and not on the other parameters or the number of threads.
void randomize(Parameter& parameter, RandomKey seed, Workers& workers);

}  // namespace paddle
