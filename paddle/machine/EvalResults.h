#pragma once

#include <cstdint>

#include "paddle/evaluators/MetricState.h"

namespace paddle {

/// The cost and the evaluators' states over some batches. Those of different batches or ranks add
/// up.
struct EvalResults {
  double cost = 0;
  int64_t samples = 0;
  std::vector<MetricState> metricStates;  // For each evaluator.

  double meanCost() const { return fraction(cost, static_cast<double>(samples)); }

  EvalResults& operator+=(const EvalResults& other) {
    cost += other.cost;
    samples += other.samples;
    if (metricStates.size() < other.metricStates.size())
      metricStates.resize(other.metricStates.size());
    for (size_t i = 0; i < other.metricStates.size(); ++i) metricStates[i] += other.metricStates[i];
    return *this;
  }
};

}  // namespace paddle
