#include "paddle/evaluators/MetricState.h"

#include <gmock/gmock.h>

namespace paddle {
namespace {

/// Keeps the records as they come, and counts how often each has been handed in.
struct PlainIndex : RecordIndex {
  void add(std::span<const double> records) override {
    kept.insert(kept.end(), records.begin(), records.end());
    added += std::ssize(records);
  }
  void appendTo(std::vector<double>& records) const override {
    records.insert(records.end(), kept.begin(), kept.end());
  }

  std::vector<double> kept;
  static inline int64_t added = 0;
};

TEST(MetricState, EachRecordIsIndexedOnceHoweverOftenTheResultIsRead) {
  PlainIndex::added = 0;
  MetricState total;
  for (int period = 0; period < 100; ++period) {
    MetricState own;
    own.record<PlainIndex>({1, 2});
    total += own;
    ASSERT_EQ(std::ssize(total.index<PlainIndex>().kept), 2 * (period + 1));
  }
  EXPECT_EQ(PlainIndex::added, 200);
}

TEST(MetricState, CopiesAreIndependent) {
  MetricState first;
  first.record<PlainIndex>({1});
  first.index<PlainIndex>();
  MetricState second;
  second += first;
  second.record<PlainIndex>({2});
  EXPECT_THAT(second.index<PlainIndex>().kept, testing::ElementsAre(1, 2));
  first.record<PlainIndex>({3});
  first += second;
  EXPECT_THAT(first.records(), testing::ElementsAre(1, 3, 1, 2));
}

}  // namespace
}  // namespace paddle
