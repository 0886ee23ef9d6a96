#include <cmath>

#include "paddle/evaluators/Evaluator.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Checks.h"

namespace paddle {
namespace {

/// RMSE and MAE over all elements, and the mean of the columns' R².
class Regression : public Evaluator {
 public:
  explicit Regression(const EvaluatorContext& evaluator)
      : prefix_(evaluator.metricPrefix()),
        scales_(evaluator.config().target_scales().begin(),
                evaluator.config().target_scales().end()) {
    const Value predictions = evaluator.sized(kPrediction);
    const Value labels = targetFor(evaluator, kLabel, predictions);
    requireSameRows({predictions, labels});
    predictions_ = pin(predictions);
    labels_ = pin(labels);
    weights_ = pinWeights(evaluator.weights(kWeight), predictions);
    scales_.resize(predictions.width(), 1);
  }

  HostInputs hostInputs() const override { return {predictions_, labels_, weights_}; }

  void update(MetricAccumulator& accumulator) const override {
    const HostTensor predictions = accumulator.onHost(predictions_);
    const std::vector<float> labels = accumulator.onHost(labels_).values;
    const std::vector<float> weights = accumulator.weightsOnHost(weights_, predictions.rows());
    MetricState& state = accumulator.state();
    for (size_t i = 0; i < labels.size(); ++i) {
      const size_t column = i % scales_.size();
      const double weight = weights[i / scales_.size()];
      const double label = scales_[column] * labels[i];
      const double error = scales_[column] * predictions.values[i] - label;
      const size_t first = column * kSums;
      state.add(first + kWeights, weight);
      state.add(first + kSquaredErrors, weight * error * error);
      state.add(first + kAbsoluteErrors, weight * std::abs(error));
      state.add(first + kLabels, weight * label);
      state.add(first + kSquaredLabels, weight * label * label);
    }
  }

  MetricValues compute(const MetricState& state) const override {
    double weights = 0;
    double squared = 0;
    double absolute = 0;
    double unexplained = 0;
    for (size_t first = 0; first < scales_.size() * kSums; first += kSums) {
      weights += state.sum(first + kWeights);
      squared += state.sum(first + kSquaredErrors);
      absolute += state.sum(first + kAbsoluteErrors);
      const double labels = state.sum(first + kLabels);
      const double squares = state.sum(first + kSquaredLabels);
      const double spread = squares - labels * mean(labels, state.sum(first + kWeights));
      // Less than this is the rounding of the sums, and the labels are constant.
      constexpr double kRounding = 1e-12;
      unexplained +=
          spread > kRounding * squares ? state.sum(first + kSquaredErrors) / spread : kUndefined;
    }
    return {{prefix_ + "rmse", std::sqrt(mean(squared, weights)), MetricValue::kMinimize},
            {prefix_ + "mae", mean(absolute, weights), MetricValue::kMinimize},
            {prefix_ + "r2", 1 - unexplained / static_cast<double>(scales_.size()),
             MetricValue::kMaximize}};
  }

 private:
  /// Each column has these.
  enum Sum { kWeights, kSquaredErrors, kAbsoluteErrors, kLabels, kSquaredLabels, kSums };

  std::string prefix_;
  std::vector<double> scales_;  // By column.
  ValueId predictions_ = 0;
  ValueId labels_ = 0;
  std::optional<ValueId> weights_;
};

const EvaluatorTypes kRegressionEvaluatorTypes = {{"regression", construct<Regression>}};

}  // namespace
}  // namespace paddle
