#pragma once

#include "paddle/base/Files.h"
#include "paddle/evaluators/MetricValue.h"

namespace paddle {

/// Writes scalars to a TensorBoard event file.
class TensorBoardWriter {
 public:
  /// Replaces the event files that earlier runs have written in the folder.
  explicit TensorBoardWriter(const Path& folder);

  /// Adds a point for each metric, under the tag NAME/`kind`. `time` is in seconds since 1970.
  void add(const MetricValues& metrics, const std::string& kind, int64_t step, double time);

 private:
  void writeRecord(const std::string& bytes);

  File file_;
};

}  // namespace paddle
