#include <cmath>

#include "paddle/evaluators/Evaluator.h"
#include "paddle/graph/ops/Checks.h"
#include "paddle/layers/Labels.h"
#include "paddle/math/ColumnViews.h"

namespace paddle {
namespace {

/// A histogram of positives and negatives by score. Each score has two keys, the odd one for
/// positives.
void addScore(Tally& histogram, double wholeScore, bool isPositive, double weight) {
  histogram.addToBin(2 * wholeScore + (isPositive ? 1 : 0), weight);
}

/// The chance that a positive scores above a negative, where a tie counts half.
double areaUnderCurve(const Tally& histogram) {
  double positives = 0;
  double negatives = 0;
  double area = 0;
  Tally::Bin previous;
  for (const Tally::Bin& bin : histogram.bins()) {
    if (std::fmod(bin.key, 2) == 0) {
      negatives += bin.amount;
    } else {
      const double tied = previous.key == bin.key - 1 ? previous.amount : 0;
      area += bin.amount * (negatives - tied / 2);
      positives += bin.amount;
    }
    previous = bin;
  }
  return mean(area, positives * negatives);
}

/// Over all rows of the period, with scores cut to 24 bits.
class Auc : public Evaluator {
 public:
  explicit Auc(const EvaluatorContext& evaluator) : origin_(evaluator.origin()) {
    const Value scores = lastColumn(evaluator, 0);
    const Value labels = numericLabel(evaluator, 1);
    requireSameRows({scores, labels});
    scores_ = pin(scores);
    labels_ = pin(labels);
    weights_ = pinWeights(evaluator.weights(2), scores);
  }

  void observe(Meter& meter) const override {
    constexpr float kHighestBin = (1 << 24) - 1;
    const std::vector<float> scores = meter.onHost(scores_).values;
    const std::vector<float> labels = meter.onHost(labels_).values;
    const std::vector<float> weights = meter.weightsOnHost(weights_, std::ssize(scores));
    for (size_t i = 0; i < scores.size(); ++i) {
      if (std::isnan(scores[i])) continue;  // The trainer has a better message for this.
      if (scores[i] < 0 || scores[i] > 1)
        fail("{}: a score is {}; it must be from 0 to 1", origin_.describe(), scores[i]);
      addScore(meter.tally(), std::trunc(scores[i] * kHighestBin), std::trunc(labels[i]) != 0,
               weights[i]);
    }
  }

  Measures measures(const Tally& tally) const override {
    return {{origin_.name, areaUnderCurve(tally), Measure::kHigh}};
  }

 private:
  Origin origin_;
  ValueId scores_ = 0;
  ValueId labels_ = 0;
  std::optional<ValueId> weights_;
};

/// The mean over sequences of their own AUC. A step's clicks are positives, and its other views
/// negatives.
class RankAuc : public Evaluator {
 public:
  explicit RankAuc(const EvaluatorContext& evaluator) : name_(evaluator.config().name()) {
    evaluator.requireLevel(0, Level::kSequence);
    const Value scores = evaluator.dense(0, 1);
    const Value clicks = evaluator.dense(1, 1);
    requireSameRows({scores, clicks});
    scores_ = pin(scores);
    clicks_ = pin(clicks);
    views_ = pinWeights(evaluator.weights(2), scores);
  }

  void observe(Meter& meter) const override {
    const Column scores = meter.onHost(scores_);
    const std::vector<float> clicks = meter.onHost(clicks_).values;
    const std::vector<float> views = meter.weightsOnHost(views_, scores.rows());
    for (int64_t list = 0; list < samplesIn(scores); ++list) {
      const std::span<const float> own = valuesOf(scores, list);
      const std::vector<int32_t> order = ranking(own);
      Tally histogram;
      auto level = static_cast<double>(order.size());
      for (size_t rank = 0; rank < order.size(); ++rank) {
        if (rank > 0 && own[order[rank]] != own[order[rank - 1]]) --level;
        const int64_t row = scores.rowsOf(list).begin + order[rank];
        addScore(histogram, level, true, clicks[row]);
        addScore(histogram, level, false, views[row] - clicks[row]);
      }
      meter.tally().add(kAreas, areaUnderCurve(histogram));
      meter.tally().add(kSequences, 1);
    }
  }

  Measures measures(const Tally& tally) const override {
    return {{name_, mean(tally.sum(kAreas), tally.sum(kSequences)), Measure::kHigh}};
  }

 private:
  enum Sum { kAreas, kSequences };

  std::string name_;
  ValueId scores_ = 0;
  ValueId clicks_ = 0;
  std::optional<ValueId> views_;
};

const EvaluatorTypes kAucTypes = {{"last-column-auc", construct<Auc>},
                                  {"auc-validation", construct<Validation<Auc>>},
                                  {"rankauc", construct<RankAuc>}};

}  // namespace
}  // namespace paddle
