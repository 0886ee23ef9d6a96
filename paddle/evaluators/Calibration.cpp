#include <algorithm>
#include <cmath>

#include "paddle/evaluators/Evaluator.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Checks.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

/// The expected calibration error (Naeini et al., 2015) over bins of equal width, and the ratio of
/// predicted to actual events. With one or two columns the event is a positive label. With more, it
/// is that the likeliest class is right (Guo et al., 2017).
class Calibration : public Evaluator {
 public:
  explicit Calibration(const EvaluatorContext& evaluator)
      : prefix_(evaluator.metricPrefix()), bins_(evaluator.config().num_bins()) {
    constexpr int kMaxBins = 10'000;
    if (bins_ < 1 || bins_ > kMaxBins)
      evaluator.fail("num_bins is {}; it must be from 1 to {}", bins_, kMaxBins);
    const Value probabilities = evaluator.sized(kPrediction);
    isBinary_ = probabilities.width() <= 2;
    if (!isBinary_) evaluator.labels(kLabel, probabilities);
    const Value labels = numericLabel(evaluator, kLabel);
    requireSameRows({probabilities, labels});
    probabilities_ = pin(probabilities);
    labels_ = pin(labels);
    weights_ = pinWeights(evaluator.weights(kWeight), probabilities);
  }

  HostInputs hostInputs() const override { return {probabilities_, labels_, weights_}; }

  void update(MetricAccumulator& accumulator) const override {
    const HostTensor probabilities = accumulator.onHost(probabilities_);
    const std::vector<float> labels = accumulator.onHost(labels_).values;
    const std::vector<float> weights = accumulator.weightsOnHost(weights_, std::ssize(labels));
    MetricState& state = accumulator.state();
    for (int64_t i = 0; i < std::ssize(labels); ++i) {
      const std::span<const float> row = rowOf(probabilities, i);
      const auto chosen = isBinary_ ? row.end() - 1 : std::ranges::max_element(row);
      const double probability = *chosen;
      if (!(probability >= 0 && probability <= 1)) {
        state.add(kInvalid, 1);
        continue;
      }
      const bool happens = isBinary_ ? isPositiveLabel(labels[i])
                                     : labels[i] == static_cast<float>(chosen - row.begin());
      const double actual = happens ? 1 : 0;
      const int bin = std::min(static_cast<int>(probability * bins_), bins_ - 1);
      state.add(kWeights, weights[i]);
      state.add(kPredicted, weights[i] * probability);
      state.add(kActual, weights[i] * actual);
      state.add(kFirstGap + bin, weights[i] * (probability - actual));
    }
  }

  MetricValues compute(const MetricState& state) const override {
    const bool isDefined = state.sum(kInvalid) == 0;
    double gaps = 0;
    for (int bin = 0; bin < bins_; ++bin) gaps += std::abs(state.sum(kFirstGap + bin));
    return {{prefix_ + "ece", isDefined ? mean(gaps, state.sum(kWeights)) : kUndefined,
             MetricValue::kMinimize},
            {prefix_ + "calibration",
             isDefined ? mean(state.sum(kPredicted), state.sum(kActual)) : kUndefined}};
  }

 private:
  /// A bin's gap is its predicted events minus its actual ones.
  enum Sum { kInvalid, kWeights, kPredicted, kActual, kFirstGap };

  std::string prefix_;
  int bins_;
  bool isBinary_ = false;
  ValueId probabilities_ = 0;
  ValueId labels_ = 0;
  std::optional<ValueId> weights_;
};

const EvaluatorTypes kCalibrationTypes = {{"calibration", construct<Calibration>}};

}  // namespace
}  // namespace paddle
