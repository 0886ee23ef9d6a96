#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "paddle/base/Range.h"

namespace paddle {

/// An integer with the same order as the score, which must not be NaN. Unlike floats, keys keep
/// denormal scores apart on a thread that flushes them to zero.
inline uint32_t sortKey(float score) {
  constexpr uint32_t kSign = 1U << 31;
  const auto bits = std::bit_cast<uint32_t>(score);
  return bits & kSign ? kSign - (bits - kSign) : kSign + bits;
}

inline float scoreOfSortKey(uint32_t key) {
  constexpr uint32_t kSign = 1U << 31;
  return std::bit_cast<float>(key < kSign ? kSign + (kSign - key) : key - kSign);
}

/// Counts concordant, discordant and tied pairs incrementally, for AUC and pnpair. A pair is two
/// rows with the same query and different labels. It is concordant if the higher label has the
/// higher score.
///
/// Rows are kept in a few sorted runs of decreasing length, as in a log-structured merge tree, so
/// the cost of a new row grows only logarithmically with the number of old ones.
class PairCounter {
 public:
  /// How a pair's weight follows from those of its rows. Under kProduct, rows that differ only in
  /// weight are merged.
  enum class PairWeight { kProduct, kMean };

  struct Row {
    int32_t query = 0;
    int32_t label = 0;
    uint32_t score = 0;  // Its sortKey.
    double weight = 1;
  };

  /// In extended precision, so that results hardly depend on how the rows were batched.
  struct Totals {
    long double concordant = 0;
    long double discordant = 0;
    long double tied = 0;
  };

  explicit PairCounter(PairWeight pairWeight) : pairWeight_(pairWeight) {}

  void add(std::vector<Row> rows);
  const Totals& totals() const { return totals_; }

  /// Calls `visit(Row)` for each row that is kept.
  template <class Visit>
  void forEachRow(const Visit& visit) const {
    for (const Run& run : runs_) {
      for (Cursor cursor{run}; !cursor.isDone(); cursor.advance()) visit(cursor.row());
    }
  }

 private:
  /// The rows of one query and label.
  struct Group {
    int32_t query = 0;
    int32_t label = 0;
    Range rows;
  };

  /// Rows in the order of query, label and score.
  struct Run {
    std::vector<Group> groups;
    std::vector<uint32_t> scores;
    std::vector<double> runningWeights;  // Inclusive prefix sums within each group.

    double weightBefore(const Group& group, int64_t row) const {
      return row == group.rows.begin ? 0 : runningWeights[row - 1];
    }
    double weightOf(const Group& group, int64_t row) const {
      return runningWeights[row] - weightBefore(group, row);
    }
  };

  struct Cursor {
    const Run& run;
    size_t group = 0;
    int64_t index = 0;

    bool isDone() const { return group == run.groups.size(); }
    Row row() const {
      const Group& own = run.groups[group];
      return {own.query, own.label, run.scores[index], run.weightOf(own, index)};
    }
    void advance() {
      if (++index == run.groups[group].rows.end) ++group;
    }
  };

  void append(const Row& row, Run& run) const;
  Run merged(const Run& a, const Run& b) const;
  void countPairs(const Run& fresh, const Run& other);
  void countPairs(const Run& run, const Group& group, const Run& otherRun, const Group& other);

  PairWeight pairWeight_;
  std::vector<Run> runs_;
  Totals totals_;
};

}  // namespace paddle
