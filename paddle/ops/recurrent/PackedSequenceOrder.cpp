#include "paddle/ops/recurrent/PackedSequenceOrder.h"

#include <algorithm>
#include <numeric>

namespace paddle {

void PackedSequenceOrder::assign(std::span<const int32_t> lengths, bool reverse) {
  lengths_.assign(lengths.begin(), lengths.end());
  reverse_ = reverse;
  ranking_.resize(lengths.size());
  std::iota(ranking_.begin(), ranking_.end(), 0);
  std::ranges::sort(ranking_, {}, [&](int32_t i) { return std::pair(-lengths[i], i); });

  firstTurns_.resize(1);
  for (int64_t live = std::ssize(lengths); live > 0; --live) {
    while (stepCount() < lengths[ranking_[live - 1]])
      firstTurns_.push_back(firstTurns_.back() + live);
  }
}

}  // namespace paddle
