#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "paddle/kernels/Function.h"
#include "paddle/kernels/Window.h"

namespace paddle {

/// What an op computes, in terms that outlive the process. python/paddle/export has a function of
/// the same name for each, which takes the settings as keyword arguments.
struct OpAttributes {
  using Setting = std::variant<int64_t, float, std::string, std::vector<int64_t>,
                               std::vector<float>, Function, Window>;
  using Settings = std::map<std::string, Setting>;

  std::string name;  // Empty if the op cannot be exported.
  Settings settings;
};

}  // namespace paddle
