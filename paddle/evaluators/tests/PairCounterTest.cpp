#include "paddle/evaluators/PairCounter.h"

#include <gtest/gtest.h>

#include <limits>
#include <random>

namespace paddle {
namespace {

using Row = PairCounter::Row;
using enum PairCounter::PairWeight;

/// Concordant, discordant and tied.
using Counts = std::array<long double, 3>;

Counts countsOf(const PairCounter& counter) {
  return {counter.totals().concordant, counter.totals().discordant, counter.totals().tied};
}

void addPair(const Row& a, const Row& b, PairCounter::PairWeight rule, Counts& counts) {
  if (a.query != b.query || a.label == b.label) return;
  const int kind = a.score == b.score ? 2 : (a.score > b.score) == (a.label > b.label) ? 0 : 1;
  counts[kind] += rule == kProduct ? a.weight * b.weight : (a.weight + b.weight) / 2;
}

TEST(PairCounter, AgreesWithEveryPairAfterEachBatch) {
  std::mt19937 random(1);
  const auto below = [&](int count) { return static_cast<int32_t>(random() % count); };
  for (int trial = 0; trial < 8; ++trial) {
    const auto rule = trial % 2 == 0 ? kProduct : kMean;
    const int distinctScores = trial < 4 ? 5 : 1000;
    PairCounter counter(rule);
    std::vector<Row> all;
    Counts expected{};
    while (all.size() < 600) {
      std::vector<Row> batch(below(4) == 0 ? below(80) : below(4));
      for (Row& row : batch) {
        row = {below(1 + trial), below(3) - 1,
               sortKey(static_cast<float>(below(distinctScores) - 2)), below(9) / 4.0};
        for (const Row& earlier : all) addPair(row, earlier, rule, expected);
        all.push_back(row);
      }
      counter.add(batch);
      ASSERT_EQ(countsOf(counter), expected) << "trial " << trial << ", row " << all.size();
    }

    std::vector<Row> kept;
    counter.forEachRow([&](const Row& row) { kept.push_back(row); });
    PairCounter restored(rule);
    restored.add(kept);
    EXPECT_EQ(countsOf(restored), expected);
  }
}

TEST(PairCounter, KeepsOneRowForEachScoreOfAnAuc) {
  PairCounter counter(kProduct);
  for (uint32_t i = 0; i < 5000; ++i)
    counter.add({{.label = static_cast<int32_t>(i % 2), .score = i % 25}});
  int rows = 0;
  counter.forEachRow([&](const Row&) { ++rows; });
  EXPECT_LT(rows, 60);
}

TEST(PairCounter, SortKeysHaveTheOrderOfScoresOfAnySize) {
  using Limits = std::numeric_limits<float>;
  const std::vector<float> rising{
      -Limits::infinity(), -2, -1e-30, 0, Limits::denorm_min(), 1e-30, 1, 3e38, Limits::infinity()};
  for (size_t i = 1; i < rising.size(); ++i) EXPECT_LT(sortKey(rising[i - 1]), sortKey(rising[i]));
  for (const float score : rising) EXPECT_EQ(scoreOfSortKey(sortKey(score)), score);
  EXPECT_EQ(sortKey(-0.F), sortKey(0.F));
}

}  // namespace
}  // namespace paddle
