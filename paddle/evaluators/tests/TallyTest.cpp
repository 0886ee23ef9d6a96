#include "paddle/evaluators/Tally.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace paddle {
namespace {

TEST(Tally, AHistogramGrowsOnlyWithItsBins) {
  std::mt19937 random(1);
  std::map<double, double> expected;
  Tally total;
  for (int batch = 0; batch < 500; ++batch) {
    Tally own;
    for (int row = 0; row < 100; ++row) {
      const auto key = static_cast<double>(random() % 50);
      own.addToBin(key, row);
      expected[key] += row;
    }
    total += own;
  }
  EXPECT_LT(total.records.size(), 5000U);

  const Tally restored{.records = total.records};
  std::vector<std::pair<const double, double>> bins;
  for (const auto& [key, amount] : restored.bins()) bins.emplace_back(key, amount);
  EXPECT_EQ(bins, std::vector(expected.begin(), expected.end()));
}

}  // namespace
}  // namespace paddle
