#pragma once

#include "paddle/evaluators/Evaluator.h"

namespace paddle {

/// Reports `label`=Σ w · (the sum of a row) / Σ w, where w is 1 without weights.
class WeightedMean : public Evaluator {
 public:
  WeightedMean(std::string label, Value rows, std::optional<Value> weights);

  void observe(Meter& meter) const override;
  std::string report(const Tally& tally) const override;

 protected:
  enum Sum { kTotal, kWeight };

 private:
  std::string label_;
  ValueId rows_;
  std::optional<ValueId> weights_;
};

}  // namespace paddle
