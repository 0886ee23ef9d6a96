#pragma once

#include "paddle/evaluators/Evaluator.h"

namespace paddle {

/// Reports `label`=Σ w · (the sum of a row) / Σ w, where w is 1 without weights.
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
