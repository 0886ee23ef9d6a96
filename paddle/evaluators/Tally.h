#pragma once

#include <cstddef>
#include <vector>

namespace paddle {

/// The state of an evaluator. Every evaluator keeps its state in this one form, so that states
/// from batches, threads and machines merge without its help.
struct Tally {
  std::vector<double> sums;     // These add up,
  std::vector<double> records;  // and these are joined.

  /// 0 if nothing was added to it.
  double sum(size_t i) const { return i < sums.size() ? sums[i] : 0; }

  void add(size_t i, double amount) {
    if (i >= sums.size()) sums.resize(i + 1);
    sums[i] += amount;
  }

  Tally& operator+=(const Tally& other) {
    for (size_t i = 0; i < other.sums.size(); ++i) add(i, other.sums[i]);
    records.insert(records.end(), other.records.begin(), other.records.end());
    return *this;
  }
};

/// A mean over nothing is 0.
inline double mean(double sum, double count) { return count == 0 ? 0 : sum / count; }

}  // namespace paddle
