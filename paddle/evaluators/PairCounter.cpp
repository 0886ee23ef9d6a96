#include "paddle/evaluators/PairCounter.h"

#include <algorithm>
#include <span>
#include <tuple>

namespace paddle {
namespace {

bool comesBefore(const PairCounter::Row& a, const PairCounter::Row& b) {
  return std::tie(a.query, a.label, a.score) < std::tie(b.query, b.label, b.score);
}

/// A galloping lower bound: the first index in `range` whose score is at least `least`. It is fast
/// when that is near the start.
int64_t firstAtLeast(uint64_t least, const uint32_t* scores, Range range) {
  int64_t step = 1;
  for (; step <= range.size() && scores[range.begin + step - 1] < least; step *= 2)
    range.begin += step;
  const uint32_t* first = scores + range.begin;
  return std::lower_bound(first, first + std::min(step - 1, range.size()), least) - scores;
}

}  // namespace

void PairCounter::add(std::vector<Row> rows) {
  if (rows.empty()) return;
  std::sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) { return comesBefore(a, b); });
  Run fresh;
  for (const Row& row : rows) append(row, fresh);
  rows = std::vector<Row>();

  runs_.push_back(std::move(fresh));
  for (const Run& run : runs_) countPairs(runs_.back(), run);

  // Merging is cheaper than searching, so keep few runs, of very different lengths.
  constexpr size_t kGrowth = 8;
  while (runs_.size() > 1 && runs_.end()[-2].scores.size() < kGrowth * runs_.back().scores.size()) {
    runs_.end()[-2] = merged(runs_.end()[-2], runs_.back());
    runs_.pop_back();
  }
}

void PairCounter::append(const Row& row, Run& run) const {
  const int64_t end = std::ssize(run.scores);
  if (end == 0 || run.groups.back().query != row.query || run.groups.back().label != row.label) {
    run.groups.push_back({row.query, row.label, {end, end}});
  } else if (pairWeight_ == PairWeight::kProduct && run.scores.back() == row.score) {
    run.runningWeights.back() += row.weight;
    return;
  }
  Group& group = run.groups.back();
  run.scores.push_back(row.score);
  run.runningWeights.push_back(run.weightBefore(group, end) + row.weight);
  ++group.rows.end;
}

PairCounter::Run PairCounter::merged(const Run& a, const Run& b) const {
  Run run;
  run.scores.reserve(a.scores.size() + b.scores.size());
  run.runningWeights.reserve(a.scores.size() + b.scores.size());
  Cursor first{a};
  for (Cursor second{b}; !second.isDone(); second.advance()) {
    const Row row = second.row();
    for (; !first.isDone() && comesBefore(first.row(), row); first.advance())
      append(first.row(), run);
    append(row, run);
  }
  for (; !first.isDone(); first.advance()) append(first.row(), run);
  return run;
}

/// `other` may be `fresh` itself, whose pairs then count once.
void PairCounter::countPairs(const Run& fresh, const Run& other) {
  for (const Group& group : fresh.groups) {
    const auto begin = std::ranges::lower_bound(other.groups, group.query, {}, &Group::query);
    const auto end = std::ranges::upper_bound(other.groups, group.query, {}, &Group::query);
    for (const Group& partner : std::span(begin, end)) {
      if (&other == &fresh ? partner.label < group.label : partner.label != group.label)
        countPairs(fresh, group, other, partner);
    }
  }
}

void PairCounter::countPairs(const Run& run, const Group& group, const Run& otherRun,
                             const Group& other) {
  const auto [begin, end] = other.rows;
  Totals sums;  // As if `group` had the higher label.
  int64_t firstTied = begin;
  for (int64_t row = group.rows.begin; row < group.rows.end; ++row) {
    const uint64_t score = run.scores[row];
    firstTied = firstAtLeast(score, otherRun.scores.data(), {firstTied, end});
    const int64_t firstHigher = firstAtLeast(score + 1, otherRun.scores.data(), {firstTied, end});
    const long double own = run.weightOf(group, row);
    const auto pairsWith = [&](Range partners) {
      const double theirs =
          otherRun.weightBefore(other, partners.end) - otherRun.weightBefore(other, partners.begin);
      return pairWeight_ == PairWeight::kProduct ? own * theirs
                                                 : (own * partners.size() + theirs) / 2;
    };
    sums.concordant += pairsWith({begin, firstTied});
    sums.tied += pairsWith({firstTied, firstHigher});
    sums.discordant += pairsWith({firstHigher, end});
  }
  if (group.label < other.label) std::swap(sums.concordant, sums.discordant);
  totals_.concordant += sums.concordant;
  totals_.discordant += sums.discordant;
  totals_.tied += sums.tied;
}

}  // namespace paddle
