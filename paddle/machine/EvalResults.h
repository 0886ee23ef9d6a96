#pragma once

#include <cstdint>

#include "paddle/evaluators/MetricState.h"

namespace paddle {

/// What some batches came to. Scores of consecutive stretches add up.
struct EvalResults {
  double cost = 0;
  int64_t samples = 0;
  std::vector<MetricState> tallies;  // For each evaluator.

  double meanCost() const { return fraction(cost, static_cast<double>(samples)); }

  EvalResults& operator+=(const EvalResults& other) {
    cost += other.cost;
    samples += other.samples;
    if (tallies.size() < other.tallies.size()) tallies.resize(other.tallies.size());
    for (size_t i = 0; i < other.tallies.size(); ++i) tallies[i] += other.tallies[i];
    return *this;
  }
};

}  // namespace paddle
