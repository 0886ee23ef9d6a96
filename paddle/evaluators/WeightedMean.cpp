#include "paddle/evaluators/WeightedMean.h"

#include "paddle/graph/ops/Classification.h"
#include "paddle/graph/ops/Elementwise.h"
#include "paddle/layers/Labels.h"

namespace paddle {

WeightedMean::WeightedMean(std::string label, Value rows, std::optional<Value> weights,
                           Measure::Goal goal)
    : label_(std::move(label)), goal_(goal), rows_(pin(weights ? rows * *weights : rows)) {
  if (weights) weights_ = pin(*weights);
}

void WeightedMean::observe(Meter& meter) const {
  meter.addOnDevice(kTotal, meter.value(rows_).matrix());
  if (weights_) {
    meter.addOnDevice(kWeight, meter.value(*weights_).matrix());
  } else {
    meter.tally().add(kWeight, static_cast<double>(meter.value(rows_).rows));
  }
}

Measures WeightedMean::measures(const Tally& tally) const {
  return {{label_, mean(tally.sum(kTotal), tally.sum(kWeight)), goal_}};
}

namespace {

std::unique_ptr<Evaluator> rowSum(EvaluatorContext& evaluator) {
  const Value x = evaluator.any(0);
  const Value rows = x.type().isSparse() ? toDense(x, x.width()) : asNumbers(x);
  return std::make_unique<WeightedMean>(evaluator.config().name(), rows, evaluator.weights(1));
}

std::unique_ptr<Evaluator> lastColumnSum(EvaluatorContext& evaluator) {
  return std::make_unique<WeightedMean>(evaluator.config().name(), lastColumn(evaluator, 0),
                                        evaluator.weights(1));
}

const EvaluatorTypes kWeightedMeanTypes = {{"sum", rowSum}, {"last-column-sum", lastColumnSum}};

}  // namespace
}  // namespace paddle
