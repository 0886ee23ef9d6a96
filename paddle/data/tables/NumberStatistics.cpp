#include "paddle/data/tables/NumberStatistics.h"

#include <algorithm>
#include <numbers>

#include "paddle/base/Random.h"

namespace paddle {
namespace {

/// The inverse of the standard normal distribution function, by bisection.
double probit(double p) {
  double x = 0;
  for (int halvings = 0; halvings < 48; ++halvings) {
    const double below = std::erfc(-x / std::numbers::sqrt2) / 2;
    if (below == p) break;
    x += std::ldexp(below < p ? 4 : -4, -halvings);
  }
  return x;
}

}  // namespace

QuantileSample::QuantileSample(int64_t columns)
    : capacity_(std::clamp<int64_t>((8 << 20) / columns, 1 << 10, 1 << 17)) {}

void QuantileSample::add(double x) {
  constexpr RandomKey kKey = RandomKey(0)["reservoir"];
  min_ = std::min(min_, x);
  max_ = std::max(max_, x);
  if (++count_ <= capacity_) return values_.push_back(x);
  if (const uint64_t place = kKey.below(count_, count_); place < capacity_) values_[place] = x;
}

void QuantileSample::sort() {
  std::ranges::sort(values_);
  values_.front() = min_;
  values_.back() = max_;
}

double QuantileSample::interpolated(double share) const {
  const double rank = share * static_cast<double>(values_.size() - 1);
  const auto below = static_cast<size_t>(rank);
  return std::lerp(values_[below], values_[std::min(below + 1, values_.size() - 1)],
                   rank - static_cast<double>(below));
}

std::vector<double> QuantileSample::distinctQuantiles(int64_t intervals) const {
  std::vector<double> points;
  std::ranges::unique_copy(values_, std::back_inserter(points));
  if (std::ssize(points) <= intervals + 1) return points;
  points.clear();
  for (int64_t i = 0; i <= intervals; ++i) {
    const double x = values_[(i * (std::ssize(values_) - 1) + intervals / 2) / intervals];
    if (points.empty() || x > points.back()) points.push_back(x);
  }
  return points;
}

ColumnScaling QuantileSample::fitScaling(const TableInput& declared) {
  if (values_.empty()) add(0);
  sort();
  ColumnScaling scaling;
  scaling.set_median(interpolated(0.5));
  const double interquartile = interpolated(0.75) - interpolated(0.25);
  scaling.set_spread(interquartile > 0 ? interquartile : (max_ - min_) / 2);
  scaling.set_min(min_);
  scaling.set_max(max_);
  if (declared.scale() == TableInput::QUANTILE) {
    constexpr int kIntervals = 128;
    for (const double x : distinctQuantiles(kIntervals)) {
      const auto [first, end] = std::equal_range(values_.begin(), values_.end(), x);
      const auto midRank =
          static_cast<double>(first - values_.begin() + (end - values_.begin())) / 2;
      scaling.add_quantiles(x);
      scaling.add_normal_scores(probit(midRank / static_cast<double>(values_.size())));
    }
  }
  if (declared.bins() > 0) {
    const std::vector<double> edges = distinctQuantiles(declared.bins());
    if (edges.size() > 2) scaling.mutable_bin_edges()->Add(edges.begin(), edges.end());
  }
  return scaling;
}

double QuantileSample::startOfTop(double share) {
  if (!(min_ < max_)) return std::nan("");
  sort();
  const double wanted = (1 - share) * static_cast<double>(values_.size());
  const auto distance = [&](size_t at) { return std::abs(static_cast<double>(at) - wanted); };
  size_t best = 0;
  for (size_t at = 1; at < values_.size(); ++at) {
    if (values_[at] > values_[at - 1] && (best == 0 || distance(at) < distance(best))) best = at;
  }
  return values_[best];
}

}  // namespace paddle
