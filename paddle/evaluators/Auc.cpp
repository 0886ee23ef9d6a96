#include <cmath>
#include <map>

#include "paddle/evaluators/Evaluator.h"
#include "paddle/evaluators/PairCounter.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Checks.h"
#include "paddle/tensor/HostOps.h"
#include "paddle/tensor/TensorType.h"

namespace paddle {
namespace {

/// The area under the ROC curve: the probability that a positive scores above a negative, with ties
/// counting half.
double areaUnderCurve(const PairCounter& pairs) {
  const auto& [concordant, discordant, tied] = pairs.totals();
  const long double all = concordant + discordant + tied;
  return all == 0 ? kUndefined : static_cast<double>((concordant + tied / 2) / all);
}

/// A record is (code, weight), with code = −1 − (2 · sortKey(score) + isPositive).
///
/// Version 1 of resume.state has code = 2 · bin + isPositive, for scores quantized to 2²⁴ bins. A
/// period that was resumed from it keeps quantizing, so that its result does not change.
class AucIndex : public RecordIndex {
 public:
  static double codeOf(uint32_t key, bool isPositive) { return -1 - binCode(key, isPositive); }

  void add(std::span<const double> records) override {
    hasBins_ = hasBins_ || records.front() >= 0;
    std::vector<PairCounter::Row> rows;
    rows.reserve(records.size() / 2);
    for (size_t i = 0; i + 1 < records.size(); i += 2) {
      const bool isBin = records[i] >= 0;
      const auto code = static_cast<uint64_t>(std::llrint(isBin ? records[i] : -1 - records[i]));
      const auto key = static_cast<uint32_t>(code / 2);
      rows.push_back({.label = static_cast<int32_t>(code % 2),
                      .score = hasBins_ && !isBin ? binOf(scoreOfSortKey(key)) : key,
                      .weight = records[i + 1]});
    }
    pairs_.add(std::move(rows));
  }

  void appendTo(std::vector<double>& records) const override {
    pairs_.forEachRow([&](const PairCounter::Row& row) {
      records.push_back((hasBins_ ? binCode : codeOf)(row.score, row.label == 1));
      records.push_back(row.weight);
    });
  }

  double area() const { return areaUnderCurve(pairs_); }

 private:
  static double binCode(uint32_t bin, bool isPositive) { return 2.0 * bin + (isPositive ? 1 : 0); }
  static uint32_t binOf(float score) {
    constexpr float kHighestBin = (1 << 24) - 1;
    return static_cast<uint32_t>(score > 0 ? std::min(score, 1.F) * kHighestBin : 0);
  }

  PairCounter pairs_{PairCounter::PairWeight::kProduct};
  bool hasBins_ = false;
};

/// The exact ROC AUC over all rows of the period. It is undefined with only one class, or if a
/// score is NaN.
class Auc : public Evaluator {
 public:
  explicit Auc(const EvaluatorContext& evaluator) : name_(evaluator.location().name) {
    const Value scores = lastColumn(evaluator, 0);
    const Value labels = numericLabel(evaluator, 1);
    requireSameRows({scores, labels});
    scores_ = pin(scores);
    labels_ = pin(labels);
    weights_ = pinWeights(evaluator.weights(2), scores);
  }

  HostInputs hostInputs() const override { return {scores_, labels_, weights_}; }

  void update(MetricAccumulator& accumulator) const override {
    const std::vector<float> scores = accumulator.onHost(scores_).values;
    const std::vector<float> labels = accumulator.onHost(labels_).values;
    const std::vector<float> weights = accumulator.weightsOnHost(weights_, std::ssize(scores));
    for (size_t i = 0; i < scores.size(); ++i) {
      if (std::isnan(scores[i])) {
        accumulator.state().add(kNans, 1);
        continue;
      }
      accumulator.state().record<AucIndex>(
          {AucIndex::codeOf(sortKey(scores[i]), isPositiveLabel(labels[i])), weights[i]});
    }
  }

  MetricValues compute(const MetricState& state) const override {
    const double area = state.sum(kNans) > 0 ? kUndefined : state.index<AucIndex>().area();
    return {{name_, area, MetricValue::kMaximize}};
  }

 private:
  enum Sum { kNans };

  std::string name_;
  ValueId scores_ = 0;
  ValueId labels_ = 0;
  std::optional<ValueId> weights_;
};

/// A record is a group, the sortKey of a score, 1 for a positive or else 0, and a weight.
class GroupAucIndex : public RecordIndex {
 public:
  void add(std::span<const double> records) override {
    constexpr size_t kFields = 4;
    std::map<int32_t, std::vector<PairCounter::Row>> byGroup;
    for (size_t i = 0; i + kFields <= records.size(); i += kFields) {
      byGroup[static_cast<int32_t>(records[i])].push_back(
          {.label = static_cast<int32_t>(records[i + 2]),
           .score = static_cast<uint32_t>(records[i + 1]),
           .weight = records[i + 3]});
    }
    for (auto& [id, rows] : byGroup) {
      Group& group = groups_[id];
      addToMean(group, -1);
      for (const PairCounter::Row& row : rows) group.weight += row.weight;
      group.pairs.add(std::move(rows));
      addToMean(group, 1);
    }
  }

  void appendTo(std::vector<double>& records) const override {
    for (const auto& [id, group] : groups_) {
      group.pairs.forEachRow([&, own = static_cast<double>(id)](const PairCounter::Row& row) {
        records.insert(records.end(), {own, static_cast<double>(row.score),
                                       static_cast<double>(row.label), row.weight});
      });
    }
  }

  double meanArea() const {
    return mean(static_cast<double>(areas_), static_cast<double>(weights_));
  }

 private:
  struct Group {
    PairCounter pairs{PairCounter::PairWeight::kProduct};
    double weight = 0;
  };

  /// The mean is kept up to date, so that a log line does not visit every group.
  void addToMean(const Group& group, long double sign) {
    const double area = areaUnderCurve(group.pairs);
    if (std::isnan(area)) return;
    areas_ += sign * group.weight * area;
    weights_ += sign * group.weight;
  }

  std::map<int32_t, Group> groups_;
  long double areas_ = 0;
  long double weights_ = 0;
};

/// GAUC (Zhu et al., 2017): the mean of each group's AUC, weighted by its rows. A group with only
/// one class is left out, and so is a row without a group.
class GroupAuc : public Evaluator {
 public:
  explicit GroupAuc(const EvaluatorContext& evaluator) : name_(evaluator.config().name()) {
    const Value scores = lastColumn(evaluator, 0);
    const Value labels = numericLabel(evaluator, 1);
    const Value groups = evaluator.ids(2);
    requireSameRows({scores, labels, groups});
    scores_ = pin(scores);
    labels_ = pin(labels);
    groups_ = pin(groups);
    weights_ = pinWeights(evaluator.weights(3), scores);
  }

  HostInputs hostInputs() const override { return {scores_, labels_, groups_, weights_}; }

  void update(MetricAccumulator& accumulator) const override {
    const std::vector<float> scores = accumulator.onHost(scores_).values;
    const std::vector<float> labels = accumulator.onHost(labels_).values;
    const std::vector<int32_t> groups = accumulator.onHost(groups_).ids;
    const std::vector<float> weights = accumulator.weightsOnHost(weights_, std::ssize(scores));
    for (size_t i = 0; i < scores.size(); ++i) {
      if (std::isnan(scores[i])) {
        accumulator.state().add(kNans, 1);
      } else if (groups[i] >= 0) {
        accumulator.state().record<GroupAucIndex>(
            {static_cast<double>(groups[i]), static_cast<double>(sortKey(scores[i])),
             isPositiveLabel(labels[i]) ? 1. : 0., weights[i]});
      }
    }
  }

  MetricValues compute(const MetricState& state) const override {
    const double area = state.sum(kNans) > 0 ? kUndefined : state.index<GroupAucIndex>().meanArea();
    return {{name_, area, MetricValue::kMaximize}};
  }

 private:
  enum Sum { kNans };

  std::string name_;
  ValueId scores_ = 0;
  ValueId labels_ = 0;
  ValueId groups_ = 0;
  std::optional<ValueId> weights_;
};

/// The mean of each sequence's AUC. A step's clicks are positives, and its other views negatives.
/// As in v1 a sequence with one class counts as 0, but if all are such the result is undefined.
class RankAuc : public Evaluator {
 public:
  explicit RankAuc(const EvaluatorContext& evaluator) : name_(evaluator.config().name()) {
    evaluator.requireLevel(0, SequenceLevel::kSequence);
    const Value scores = evaluator.dense(0, 1);
    const Value clicks = evaluator.dense(1, 1);
    requireSameRows({scores, clicks});
    scores_ = pin(scores);
    clicks_ = pin(clicks);
    views_ = pinWeights(evaluator.weights(2), scores);
  }

  HostInputs hostInputs() const override { return {scores_, clicks_, views_}; }

  void update(MetricAccumulator& accumulator) const override {
    const HostTensor scores = accumulator.onHost(scores_);
    const std::vector<float> clicks = accumulator.onHost(clicks_).values;
    const std::vector<float> views = accumulator.weightsOnHost(views_, scores.rows());
    for (int64_t list = 0; list < samplesIn(scores); ++list) {
      std::vector<PairCounter::Row> rows;
      const Range steps = scores.rowsOf(list);
      for (int64_t t = steps.begin; t < steps.end; ++t) {
        if (std::isnan(scores.values[t])) accumulator.state().add(kAreas, kUndefined);
        const uint32_t score = sortKey(scores.values[t]);
        rows.push_back({.label = 1, .score = score, .weight = clicks[t]});
        rows.push_back({.label = 0, .score = score, .weight = views[t] - clicks[t]});
      }
      PairCounter pairs(PairCounter::PairWeight::kProduct);
      pairs.add(std::move(rows));
      const double area = areaUnderCurve(pairs);
      accumulator.state().add(kSequences, 1);
      std::isnan(area) ? accumulator.state().add(kOfOneClass, 1)
                       : accumulator.state().add(kAreas, area);
    }
  }

  MetricValues compute(const MetricState& state) const override {
    const double sequences = state.sum(kSequences);
    const bool isDefined = sequences > state.sum(kOfOneClass);
    return {
        {name_, isDefined ? state.sum(kAreas) / sequences : kUndefined, MetricValue::kMaximize}};
  }

 private:
  enum Sum { kAreas, kSequences, kOfOneClass };

  std::string name_;
  ValueId scores_ = 0;
  ValueId clicks_ = 0;
  std::optional<ValueId> views_;
};

const EvaluatorTypes kAucTypes = {{"last-column-auc", construct<Auc>},
                                  {"auc-validation", construct<Validation<Auc>>},
                                  {"group-auc", construct<GroupAuc>},
                                  {"rankauc", construct<RankAuc>}};

}  // namespace
}  // namespace paddle
