#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "paddle/proto/Tables.pb.h"

namespace paddle {

/// A running mean and variance, by Welford's algorithm.
struct RunningMoments {
  void add(double x) {
    const double step = x - mean;
    mean += step / ++count;
    squares += step * (x - mean);
  }
  double deviation() const { return count > 0 ? std::sqrt(squares / count) : 0; }

  double count = 0;
  double mean = 0;
  double squares = 0;
};

/// Estimates a column's quantiles from a reservoir sample (Vitter, 1985). They are exact while the
/// column fits the reservoir, and its least and greatest values always are.
class QuantileSample {
 public:
  /// The reservoirs of so many `columns` together take about 64 MB, or less.
  explicit QuantileSample(int64_t columns = 1);

  void add(double x);

  /// The median, spread and range, and what `declared` asks for of a quantile transform and bins.
  ColumnScaling fitScaling(const TableInput& declared);

  /// The value from which on the share of values is nearest to `share`, with at least one below it.
  /// NaN if all are the same.
  double startOfTop(double share);

 private:
  void sort();
  double interpolated(double share) const;
  /// The distinct values among `intervals` + 1 quantiles, or all values if they are no more.
  std::vector<double> distinctQuantiles(int64_t intervals) const;

  size_t capacity_;
  std::vector<double> values_;
  uint64_t count_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -min_;
};

}  // namespace paddle
