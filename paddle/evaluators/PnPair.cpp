#include <cmath>

#include "paddle/evaluators/PairCounter.h"
#include "paddle/evaluators/WeightedMean.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Checks.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/FusedLinear.h"

namespace paddle {
namespace {

/// positive / negative. As in v1, zero negative pairs count as one. With no pairs at all it is
/// undefined.
double ratio(double positive, double negative) {
  if (negative != 0) return positive / negative;
  return positive != 0 ? positive : kUndefined;
}

/// The weights of the pairs whose scores agree with their labels, disagree, and are equal.
struct PairTotals {
  double positive = 0;
  double negative = 0;
  double special = 0;
};

/// A record is a query, a score, a label and a weight.
class QueryIndex : public RecordIndex {
 public:
  void add(std::span<const double> records) override {
    constexpr size_t kFields = 4;
    std::vector<PairCounter::Row> rows;
    rows.reserve(records.size() / kFields);
    for (size_t i = 0; i + kFields <= records.size(); i += kFields) {
      rows.push_back({.query = static_cast<int32_t>(std::lrint(records[i])),
                      .label = static_cast<int32_t>(std::lrint(records[i + 2])),
                      .score = sortKey(static_cast<float>(records[i + 1])),
                      .weight = records[i + 3]});
    }
    pairs_.add(std::move(rows));
  }

  void appendTo(std::vector<double>& records) const override {
    pairs_.forEachRow([&](const PairCounter::Row& row) {
      records.insert(records.end(), {static_cast<double>(row.query), scoreOfSortKey(row.score),
                                     static_cast<double>(row.label), row.weight});
    });
  }

  PairTotals totals() const {
    const auto& [concordant, discordant, tied] = pairs_.totals();
    return {static_cast<double>(concordant), static_cast<double>(discordant),
            static_cast<double>(tied)};
  }

 private:
  PairCounter pairs_{PairCounter::PairWeight::kMean};
};

/// The pnpair metric: the ratio of correctly to wrongly ordered pairs within each query. A query
/// may span batches and replicas, so every row is kept until the period ends.
class PnPair : public Evaluator {
 public:
  explicit PnPair(const EvaluatorContext& evaluator) {
    const Value scores = lastColumn(evaluator, 0);
    const Value labels = evaluator.ids(1);
    const Value queries = evaluator.ids(2);
    requireSameRows({scores, labels, queries});
    scores_ = pin(scores);
    labels_ = pin(labels);
    queries_ = pin(queries);
    weights_ = pinWeights(evaluator.weights(3), scores);
  }

  HostInputs hostInputs() const override { return {scores_, labels_, queries_, weights_}; }

  void update(MetricAccumulator& accumulator) const override {
    const std::vector<float> scores = accumulator.onHost(scores_).values;
    const std::vector<int32_t> labels = accumulator.onHost(labels_).ids;
    const std::vector<int32_t> queries = accumulator.onHost(queries_).ids;
    const std::vector<float> weights = accumulator.weightsOnHost(weights_, std::ssize(scores));
    for (size_t i = 0; i < scores.size(); ++i) {
      if (std::isnan(scores[i])) {
        accumulator.state().add(kNans, 1);
        continue;
      }
      accumulator.state().record<QueryIndex>(
          {static_cast<double>(queries[i]), scores[i], static_cast<double>(labels[i]), weights[i]});
    }
  }

  MetricValues compute(const MetricState& state) const override {
    const PairTotals totals = state.index<QueryIndex>().totals();
    const double value =
        state.sum(kNans) > 0 ? kUndefined : ratio(totals.positive, totals.negative);
    return {{"pos/neg", value, MetricValue::kMaximize}};
  }

  std::string summary(const MetricState& state, Period /*period*/) const override {
    const PairTotals totals = state.index<QueryIndex>().totals();
    return fmt::format(
        "calc total pos pair: {:g} calc total neg pair: {:g} calc total special pair: {:g}",
        totals.positive, totals.negative, totals.special);
  }

 private:
  enum Sum { kNans };

  ValueId scores_ = 0;
  ValueId labels_ = 0;
  ValueId queries_ = 0;
  std::optional<ValueId> weights_;
};

/// The same ratio for a rank-cost layer. A row is 1 if its pair is ordered as the label says.
struct RankedPairs : WeightedMean {
  using WeightedMean::WeightedMean;

  MetricValues compute(const MetricState& /*state*/) const override { return {}; }

  std::string summary(const MetricState& state, Period period) const override {
    if (period != Period::kPass) return "";
    const double positive = state.sum(kTotal);
    const double negative = state.sum(kWeight) - positive;
    return fmt::format("calc pos/neg: {:g} pos= {:g} neg= {:g}", ratio(positive, negative),
                       positive, negative);
  }
};

std::unique_ptr<Evaluator> rankedPairs(EvaluatorContext& layer) {
  const Value lead = layer.dense(0, 1) - layer.dense(1, 1);
  const Value wanted = map(fn::Linear{1, -0.5}, numericLabel(layer, 2));
  return std::make_unique<RankedPairs>("", greaterThan(lead * wanted, 0), layer.weights(3));
}

const EvaluatorTypes kPairsTypes = {{"pnpair", construct<PnPair>},
                                    {"pnpair-validation", construct<Validation<PnPair>>},
                                    {"rank-cost", rankedPairs}};

}  // namespace
}  // namespace paddle
