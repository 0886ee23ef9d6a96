#pragma once

#include "paddle/evaluators/Evaluator.h"

namespace paddle {

/// The weighted mean of the rows' sums, Σ w · sum(row) / Σ w, where w is 1 without weights. It is
/// behind the sum, column-sum and classification-error evaluators.
class WeightedMean : public Evaluator {
 public:
  WeightedMean(std::string label, Value rows, std::optional<Value> weights,
               MetricValue::Goal goal = MetricValue::kUnknown);

  void update(MetricAccumulator& accumulator) const override;
  MetricValues compute(const MetricState& state) const override;

 protected:
  enum Sum { kTotal, kWeight };

 private:
  std::string label_;
  MetricValue::Goal goal_;
  ValueId rows_;
  std::optional<ValueId> weights_;
};

}  // namespace paddle
