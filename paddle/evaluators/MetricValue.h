#pragma once

#include <string>
#include <vector>

namespace paddle {

/// One result of a metric, with its name in the log and the direction in which it improves.
struct MetricValue {
  enum Goal { kMinimize, kMaximize, kUnknown };

  std::string name;
  double value = 0;
  Goal goal = kUnknown;
};

using MetricValues = std::vector<MetricValue>;

}  // namespace paddle
