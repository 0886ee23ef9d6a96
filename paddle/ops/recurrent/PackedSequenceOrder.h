#pragma once

#include <span>
#include <vector>

#include "paddle/base/Range.h"

namespace paddle {

/// Which samples take part in each step of a scan. They are ranked from the longest down, so those
/// of a step are always the first few. A turn is one step of one sample, and turns are numbered
/// step by step.
class PackedSequenceOrder {
 public:
  /// With `reverse`, each sample starts at its own end.
  void assign(std::span<const int32_t> lengths, bool reverse);

  int64_t stepCount() const { return std::ssize(firstTurns_) - 1; }
  Range turnsOf(int64_t step) const { return {firstTurns_[step], firstTurns_[step + 1]}; }
  /// All samples, by rank. The empty ones come last.
  const std::vector<int32_t>& ranking() const { return ranking_; }

  /// Calls `visit(step, rank, sample, position in the sample)` for each turn.
  template <class Visit>
  void forEachTurn(const Visit& visit) const {
    for (int32_t step = 0; step < stepCount(); ++step) {
      for (int32_t rank = 0; rank < turnsOf(step).size(); ++rank) {
        const int32_t sample = ranking_[rank];
        visit(step, rank, sample, reverse_ ? lengths_[sample] - 1 - step : step);
      }
    }
  }

 private:
  std::vector<int32_t> lengths_;
  std::vector<int32_t> ranking_;
  std::vector<int64_t> firstTurns_{0};
  bool reverse_ = false;
};

}  // namespace paddle
