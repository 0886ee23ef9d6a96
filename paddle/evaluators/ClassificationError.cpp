#include "paddle/evaluators/ClassificationError.h"

#include "paddle/evaluators/WeightedMean.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"
#include "paddle/ops/dense/Reductions.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/dense/TopK.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {

Value rowErrors(const EvaluatorContext& evaluator) {
  const TensorType label = evaluator.any(1).type();
  if (label.kind == TensorKind::kId) {
    const Value scores = evaluator.dense(0);
    const int topK = evaluator.config().top_k();
    if (topK < 1 || topK > declaredWidth(scores)) {
      evaluator.fail("top_k is {}; it must be from 1 to the input's size, {}", topK,
                     declaredWidth(scores));
    }
    return topKError(scores, evaluator.labels(1, scores), topK);
  }
  const Value scores = evaluator.sized(0);
  const auto threshold = static_cast<float>(evaluator.config().classification_threshold());
  const Value truth = multiHotLabel(evaluator, 1, scores, threshold);
  const Value prediction = greaterThan(scores, threshold, /*orEqual=*/label.isSparse());
  const Value wrong = rowSum(map(fn::Abs{}, prediction - truth));
  return label.isSparse() ? map(fn::Linear{1 / static_cast<float>(scores.width())}, wrong) : wrong;
}

namespace {

std::string errorLabel(const EvaluatorConfig& config) {
  return config.top_k() == 1 ? config.name() : fmt::format("top_{}_error", config.top_k());
}

/// The fraction of sequences that have an error in any step.
class SequenceError : public Evaluator {
 public:
  explicit SequenceError(const EvaluatorContext& evaluator)
      : label_(errorLabel(evaluator.config())) {
    evaluator.requireLevel(0, SequenceLevel::kSequence);
    const Value errors = rowErrors(evaluator);
    const std::optional<Value> weights = evaluator.weights(2);
    errors_ = pin(weights ? errors * *weights : errors);
  }

  HostInputs hostInputs() const override { return {errors_}; }

  void update(MetricAccumulator& accumulator) const override {
    const HostTensor errors = accumulator.onHost(errors_);
    for (int64_t i = 0; i < samplesIn(errors); ++i) {
      const std::span<const float> steps = valuesOf(errors, i);
      accumulator.state().add(kWrong, std::accumulate(steps.begin(), steps.end(), 0.0) > 0 ? 1 : 0);
      accumulator.state().add(kSequences, 1);
    }
  }

  MetricValues compute(const MetricState& state) const override {
    return {{label_, mean(state.sum(kWrong), state.sum(kSequences)), MetricValue::kMinimize}};
  }

 private:
  enum Sum { kWrong, kSequences };

  std::string label_;
  ValueId errors_ = 0;
};

std::unique_ptr<Evaluator> classificationError(EvaluatorContext& evaluator) {
  return std::make_unique<WeightedMean>(errorLabel(evaluator.config()), rowErrors(evaluator),
                                        evaluator.weights(2), MetricValue::kMinimize);
}

const EvaluatorTypes kClassificationErrorTypes = {
    {"classification_error", classificationError},
    {"seq_classification_error", construct<SequenceError>}};

}  // namespace
}  // namespace paddle
