#pragma once

#include "paddle/evaluators/Evaluator.h"

namespace paddle {

/// Reports `label`=Σ w · (the sum of a row) / Σ w, where w is 1 without weights.
class WeightedMean : public Evaluator {
 public:
  WeightedMean(std::string label, Value rows, std::optional<Value> weights,
               Measure::Goal goal = Measure::kUnknown);

  void observe(Meter& meter) const override;
  Measures measures(const Tally& tally) const override;

 protected:
  enum Sum { kTotal, kWeight };

 private:
  std::string label_;
  Measure::Goal goal_;
  ValueId rows_;
  std::optional<ValueId> weights_;
};

}  // namespace paddle
