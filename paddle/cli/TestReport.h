#pragma once

#include "paddle/evaluators/MetricValue.h"
#include "paddle/trainer/Options.h"

namespace paddle {

struct TestedModel {
  std::string path;
  int64_t samples = 0;
  MetricValues metrics;
};

/// What `paddle test` writes. See doc/how-to/predict.md.
std::string testReport(const std::vector<TestedModel>& models, Options::Testing::Report format);

}  // namespace paddle
