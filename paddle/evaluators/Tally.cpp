#include "paddle/evaluators/Tally.h"

#include <algorithm>

namespace paddle {
namespace {

/// Waits until the records have doubled, so that each pays a constant share of the work.
void combineIfDue(Tally& tally) {
  constexpr size_t kFew = 1 << 12;
  if (!tally.isHistogram || tally.records.size() < 2 * tally.sizeWhenCombined + kFew) return;
  const std::vector<Tally::Bin> bins = tally.bins();
  tally.records.clear();
  for (const auto& [key, amount] : bins) tally.records.insert(tally.records.end(), {key, amount});
  tally.sizeWhenCombined = tally.records.size();
}

}  // namespace

void Tally::addToBin(double key, double amount) {
  isHistogram = true;
  records.insert(records.end(), {key, amount});
  combineIfDue(*this);
}

std::vector<Tally::Bin> Tally::bins() const {
  std::vector<Bin> all;
  all.reserve(records.size() / 2);
  for (size_t i = 0; i + 1 < records.size(); i += 2) all.push_back({records[i], records[i + 1]});
  const auto unsorted = std::ranges::is_sorted_until(all, {}, &Bin::key);
  std::ranges::stable_sort(unsorted, all.end(), {}, &Bin::key);
  std::ranges::inplace_merge(all, unsorted, {}, &Bin::key);

  size_t count = 0;
  for (const Bin& bin : all) {
    if (count > 0 && all[count - 1].key == bin.key) {
      all[count - 1].amount += bin.amount;
    } else {
      all[count++] = bin;
    }
  }
  all.resize(count);
  return all;
}

Tally& Tally::operator+=(const Tally& other) {
  for (size_t i = 0; i < other.sums.size(); ++i) add(i, other.sums[i]);
  records.insert(records.end(), other.records.begin(), other.records.end());
  isHistogram = isHistogram || other.isHistogram;
  combineIfDue(*this);
  return *this;
}

}  // namespace paddle
