#include <algorithm>
#include <cmath>

#include "paddle/evaluators/WeightedMean.h"
#include "paddle/graph/ops/Checks.h"
#include "paddle/graph/ops/Classification.h"
#include "paddle/graph/ops/Elementwise.h"
#include "paddle/graph/ops/Sum.h"
#include "paddle/layers/Labels.h"

namespace paddle {
namespace {

double ratio(double positive, double negative) {
  return negative == 0 ? positive : positive / negative;
}

/// The weights of the pairs whose scores agree with their labels, disagree, and are equal.
struct PairTotals {
  double positive = 0;
  double negative = 0;
  double special = 0;
};

struct Item {
  static constexpr size_t kFields = 4;

  double query = 0;
  double score = 0;
  double label = 0;
  double weight = 0;

  auto operator<=>(const Item&) const = default;
};

/// Items of one query and one label. A pair weighs the mean of its two items.
struct Group {
  double count = 0;
  double weight = 0;

  void add(const Item& item) {
    count += 1;
    weight += item.weight;
  }
  double pairsWith(const Item& item) const { return (weight + count * item.weight) / 2; }
};

/// Takes each query's items by rising score, so that the work is not quadratic in its size.
PairTotals countPairs(const std::vector<double>& records) {
  std::vector<Item> items;
  for (size_t i = 0; i + Item::kFields <= records.size(); i += Item::kFields)
    items.push_back({records[i], records[i + 1], records[i + 2], records[i + 3]});
  std::ranges::sort(items);

  PairTotals totals;
  std::map<double, Group> lower;  // By label.
  std::map<double, Group> tied;
  size_t firstTied = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    const Item& item = items[i];
    const bool startsQuery = item.query != items[firstTied].query;
    if (startsQuery || item.score != items[firstTied].score) {
      for (; firstTied < i; ++firstTied) lower[items[firstTied].label].add(items[firstTied]);
      tied.clear();
    }
    if (startsQuery) lower.clear();
    for (const auto& [label, group] : lower) {
      if (label < item.label) totals.positive += group.pairsWith(item);
      if (label > item.label) totals.negative += group.pairsWith(item);
    }
    for (const auto& [label, group] : tied) {
      if (label != item.label) totals.special += group.pairsWith(item);
    }
    tied[item.label].add(item);
  }
  return totals;
}

/// A query may span batches and threads, so every row is kept until the period ends.
class QueryPairs : public Evaluator {
 public:
  explicit QueryPairs(const EvaluatorContext& evaluator) {
    const Value scores = lastColumn(evaluator, 0);
    const Value labels = evaluator.ids(1);
    const Value queries = evaluator.ids(2);
    requireSameRows({scores, labels, queries});
    scores_ = pin(scores);
    labels_ = pin(labels);
    queries_ = pin(queries);
    weights_ = pinWeights(evaluator.weights(3), scores);
  }

  void observe(Meter& meter) const override {
    const std::vector<float> scores = meter.onHost(scores_).values;
    const std::vector<int32_t> labels = meter.onHost(labels_).ids;
    const std::vector<int32_t> queries = meter.onHost(queries_).ids;
    const std::vector<float> weights = meter.weightsOnHost(weights_, std::ssize(scores));
    std::vector<double>& records = meter.tally().records;
    for (size_t i = 0; i < scores.size(); ++i) {
      if (std::isnan(scores[i])) continue;  // It has no place in an order.
      records.insert(records.end(), {static_cast<double>(queries[i]), scores[i],
                                     static_cast<double>(labels[i]), weights[i]});
    }
  }

  Measures measures(const Tally& tally) const override {
    const PairTotals totals = countPairs(tally.records);
    return {{"pos/neg", ratio(totals.positive, totals.negative), Measure::kHigh}};
  }

  std::string summary(const Tally& tally, Period /*period*/) const override {
    const PairTotals totals = countPairs(tally.records);
    return fmt::format(
        "calc total pos pair: {:g} calc total neg pair: {:g} calc total special pair: {:g}",
        totals.positive, totals.negative, totals.special);
  }

 private:
  ValueId scores_ = 0;
  ValueId labels_ = 0;
  ValueId queries_ = 0;
  std::optional<ValueId> weights_;
};

/// The pairs of a rank-cost layer. Its rows are 1 where the pair is in the label's order.
struct RankedPairs : WeightedMean {
  using WeightedMean::WeightedMean;

  Measures measures(const Tally& /*tally*/) const override { return {}; }

  std::string summary(const Tally& tally, Period period) const override {
    if (period != Period::kPass) return "";
    const double positive = tally.sum(kTotal);
    const double negative = tally.sum(kWeight) - positive;
    return fmt::format("calc pos/neg: {:g} pos= {:g} neg= {:g}", ratio(positive, negative),
                       positive, negative);
  }
};

std::unique_ptr<Evaluator> rankedPairs(EvaluatorContext& layer) {
  const Value lead = layer.dense(0, 1) - layer.dense(1, 1);
  const Value wanted = map(fn::Linear{1, -0.5}, numericLabel(layer, 2));
  return std::make_unique<RankedPairs>("", exceeds(lead * wanted, 0), layer.weights(3));
}

const EvaluatorTypes kPairsTypes = {{"pnpair", construct<QueryPairs>},
                                    {"pnpair-validation", construct<Validation<QueryPairs>>},
                                    {"rank-cost", rankedPairs}};

}  // namespace
}  // namespace paddle
