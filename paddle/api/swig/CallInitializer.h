#pragma once

#include <vector>

#include "paddle/proto/ParameterConfig.pb.h"

namespace paddle::python {

/// The Session::Initializer for a config that this process has run. It takes the GIL.
std::vector<float> callInitializer(const ParameterConfig& config);

}  // namespace paddle::python
