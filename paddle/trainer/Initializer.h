#pragma once

#include <functional>

#include "paddle/data/PythonHost.h"
#include "paddle/parameter/Parameter.h"

namespace paddle {

/// Calls the function of a `ParamAttr(initializer=...)`, and returns all of the parameter's values.
using Initializer = std::function<std::vector<float>(const ParameterConfig&)>;

/// The same for a config that `python` has run. `seed` is for the function's random numbers.
std::vector<float> initialValuesFrom(PythonHost& python, uint32_t seed,
                                     const ParameterConfig& config);

/// Of a sharded table, this keeps only the rows that are held here.
void setWholeValues(Parameter& parameter, std::span<const float> whole);

}  // namespace paddle
