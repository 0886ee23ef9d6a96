#pragma once

#include "paddle/base/Files.h"
#include "paddle/evaluators/MetricValue.h"

namespace paddle {

/// Curves for TensorBoard.
class EventFile {
 public:
  /// Takes the place of those that earlier runs have written in the folder.
  explicit EventFile(const Path& folder);

  /// A point for each measure, on the curve NAME/`series`. `time` is in seconds since 1970.
  void add(const MetricValues& measures, const std::string& series, int64_t step, double time);

 private:
  void writeRecord(const std::string& bytes);

  File file_;
};

}  // namespace paddle
