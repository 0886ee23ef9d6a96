#include "paddle/evaluators/WeightedMean.h"

#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/Ids.h"
#include "paddle/ops/dense/SparseOps.h"

namespace paddle {

WeightedMean::WeightedMean(std::string label, Value rows, std::optional<Value> weights,
                           MetricValue::Goal goal)
    : label_(std::move(label)), goal_(goal), rows_(pin(weights ? rows * *weights : rows)) {
  if (weights) weights_ = pin(*weights);
}

void WeightedMean::update(MetricAccumulator& accumulator) const {
  accumulator.addOnDevice(kTotal, accumulator.value(rows_).matrix());
  if (weights_) {
    accumulator.addOnDevice(kWeight, accumulator.value(*weights_).matrix());
  } else {
    accumulator.state().add(kWeight, static_cast<double>(accumulator.value(rows_).rows));
  }
}

MetricValues WeightedMean::compute(const MetricState& state) const {
  return {{label_, mean(state.sum(kTotal), state.sum(kWeight)), goal_}};
}

namespace {

std::unique_ptr<Evaluator> rowSum(EvaluatorContext& evaluator) {
  const Value x = evaluator.any(0);
  const Value rows = x.type().isSparse() ? toDense(x, x.width()) : toFloat(x);
  return std::make_unique<WeightedMean>(evaluator.config().name(), rows, evaluator.weights(1));
}

std::unique_ptr<Evaluator> lastColumnSum(EvaluatorContext& evaluator) {
  return std::make_unique<WeightedMean>(evaluator.config().name(), lastColumn(evaluator, 0),
                                        evaluator.weights(1));
}

const EvaluatorTypes kWeightedMeanTypes = {{"sum", rowSum}, {"last-column-sum", lastColumnSum}};

}  // namespace
}  // namespace paddle
