#pragma once

#include "paddle/parameter/Parameter.h"

namespace paddle {

inline ParameterConfig parameterConfig(const std::string& name, int64_t rows, int64_t width) {
  ParameterConfig config;
  config.set_name(name);
  config.set_size(rows * width);
  config.add_dims(rows);
  config.add_dims(width);
  return config;
}

}  // namespace paddle
