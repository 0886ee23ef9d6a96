#include "paddle/evaluators/Evaluator.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Checks.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/Reductions.h"
#include "paddle/tensor/HostOps.h"
#include "paddle/tensor/TensorType.h"

namespace paddle {
namespace {

/// The state has these three sums for each class.
enum Outcome { kTruePositive, kFalsePositive, kFalseNegative, kOutcomes };

struct Rates {
  double precision = 0;
  double recall = 0;

  /// The micro average over a range of classes. A zero denominator gives 0.
  static Rates of(const MetricState& state, Range classes) {
    double sums[kOutcomes] = {};
    for (int64_t i = classes.begin * kOutcomes; i < classes.end * kOutcomes; ++i)
      sums[i % kOutcomes] += state.sum(i);
    const double hits = sums[kTruePositive];
    return {fraction(hits, hits + sums[kFalsePositive]),
            fraction(hits, hits + sums[kFalseNegative])};
  }

  MetricValues named(const std::string& prefix) const {
    return {{prefix + "precision", precision, MetricValue::kMaximize},
            {prefix + "recall", recall, MetricValue::kMaximize},
            {prefix + "F1-score", fraction(2 * precision * recall, precision + recall),
             MetricValue::kMaximize}};
  }
};

/// Precision, recall and F1, of one class or as macro and micro averages.
class PrecisionRecall : public Evaluator {
 public:
  explicit PrecisionRecall(const EvaluatorContext& evaluator)
      : classes_(evaluator.sized(0).width()),
        positiveLabel_(evaluator.config().positive_label()),
        isMultiLabel_(evaluator.any(1).type().isSparse()) {
    if (positiveLabel_ < -1 || positiveLabel_ >= classes_) {
      evaluator.fail("positive_label is {}; it must be below the input's size, {}", positiveLabel_,
                     classes_);
    }
    const Value scores = evaluator.sized(0);
    const Value labels =
        isMultiLabel_ ? multiHotLabel(evaluator, 1, scores) : evaluator.labels(1, scores);
    const auto threshold = static_cast<float>(evaluator.config().classification_threshold());
    requireSameRows({scores, labels});
    predictions_ =
        pin(isMultiLabel_ ? greaterThan(scores, threshold, /*orEqual=*/true) : argmax(scores));
    labels_ = pin(labels);
    weights_ = pinWeights(evaluator.weights(2), scores);
  }

  HostInputs hostInputs() const override { return {predictions_, labels_, weights_}; }

  void update(MetricAccumulator& accumulator) const override {
    const HostTensor predictions = accumulator.onHost(predictions_);
    const HostTensor labels = accumulator.onHost(labels_);
    const std::vector<float> weights = accumulator.weightsOnHost(weights_, predictions.rows());
    for (int64_t row = 0; row < predictions.rows(); ++row) {
      const auto count = [&](int64_t column, bool isPredicted, bool isTrue) {
        if (!isPredicted && !isTrue) return;
        const Outcome outcome = !isTrue       ? kFalsePositive
                                : isPredicted ? kTruePositive
                                              : kFalseNegative;
        accumulator.state().add(column * kOutcomes + outcome, weights[row]);
      };
      if (isMultiLabel_) {
        for (int64_t j = 0; j < classes_; ++j)
          count(j, rowOf(predictions, row)[j] > 0, rowOf(labels, row)[j] > 0);
      } else {
        const int32_t prediction = predictions.ids[row];
        const int32_t label = labels.ids[row];
        count(prediction, true, prediction == label);
        if (prediction != label && label != kUnseenClass) count(label, false, true);
      }
    }
  }

  MetricValues compute(const MetricState& state) const override {
    if (positiveLabel_ >= 0)
      return Rates::of(state, {positiveLabel_, positiveLabel_ + 1}).named("");
    Rates macro;
    for (int64_t j = 0; j < classes_; ++j) {
      const Rates one = Rates::of(state, {j, j + 1});
      macro.precision += one.precision / static_cast<double>(classes_);
      macro.recall += one.recall / static_cast<double>(classes_);
    }
    // With one label in a row, the three micro averages are the same number.
    const MetricValues micro = Rates::of(state, {0, classes_}).named("micro-average-");
    MetricValues all = macro.named("macro-average-");
    all.insert(all.end(), micro.begin(), isMultiLabel_ ? micro.end() : micro.begin() + 1);
    return all;
  }

  /// v1 spelt it "recal". Without a positive label, the first three repeat the macro averages.
  MetricValues figures(const MetricState& state) const override {
    const MetricValues values = compute(state);
    MetricValues all{
        {"precision", values[0].value}, {"recal", values[1].value}, {"F1-score", values[2].value}};
    if (positiveLabel_ < 0) all.insert(all.end(), values.begin(), values.end());
    return all;
  }

  std::string report(const MetricState& state) const override {
    const std::string text = Evaluator::report(state);
    return positiveLabel_ < 0 ? text : fmt::format("positive_label={} {}", positiveLabel_, text);
  }

 private:
  int64_t classes_;
  int64_t positiveLabel_;
  bool isMultiLabel_;
  ValueId predictions_ = 0;
  ValueId labels_ = 0;
  std::optional<ValueId> weights_;
};

const EvaluatorTypes kPrecisionRecallTypes = {{"precision_recall", construct<PrecisionRecall>}};

}  // namespace
}  // namespace paddle
