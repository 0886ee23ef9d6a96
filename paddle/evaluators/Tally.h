#pragma once

#include <cstddef>
#include <vector>

namespace paddle {

/// The state of an evaluator. Every evaluator keeps its state in this one form, so that states
/// from batches, threads and machines merge without its help.
struct Tally {
  struct Bin {
    double key = 0;
    double amount = 0;
  };

  std::vector<double> sums;     // These add up,
  std::vector<double> records;  // and these are joined.

  // The records may be the (key, amount) pairs of a histogram. Those of one key are then combined
  // now and again, so that it grows only with its occupied bins. A copy can do without these two.
  bool isHistogram = false;
  size_t sizeWhenCombined = 0;

  /// 0 if nothing was added to it.
  double sum(size_t i) const { return i < sums.size() ? sums[i] : 0; }

  void add(size_t i, double amount) {
    if (i >= sums.size()) sums.resize(i + 1);
    sums[i] += amount;
  }

  void addToBin(double key, double amount);
  /// The occupied bins, by rising key.
  std::vector<Bin> bins() const;

  Tally& operator+=(const Tally& other);
};

/// A mean over nothing is 0.
inline double mean(double sum, double count) { return count == 0 ? 0 : sum / count; }

}  // namespace paddle
