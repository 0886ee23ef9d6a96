#pragma once

#include <string>
#include <vector>

namespace paddle {

/// One number that says how a model is doing, under its name in the log.
struct MetricValue {
  enum Goal { kMinimize, kMaximize, kUnknown };

  std::string name;
  double value = 0;
  Goal goal = kUnknown;
};

using MetricValues = std::vector<MetricValue>;

}  // namespace paddle
