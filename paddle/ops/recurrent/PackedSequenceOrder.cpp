#include "paddle/ops/recurrent/PackedSequenceOrder.h"

#include <algorithm>
#include <numeric>

namespace paddle {

void PackedSequenceOrder::assign(std::span<const int32_t> starts, bool reverse) {
  starts_.assign(starts.begin(), starts.end());
  reverse_ = reverse;
  sortedIndices_.resize(starts.size() - 1);
  std::iota(sortedIndices_.begin(), sortedIndices_.end(), 0);
  std::ranges::sort(sortedIndices_, {}, [&](int32_t i) { return std::pair(-length(i), i); });

  stepStarts_.resize(1);
  for (int64_t running = sequenceCount(); running > 0; --running) {
    while (stepCount() < length(sortedIndices_[running - 1]))
      stepStarts_.push_back(stepStarts_.back() + running);
  }
  for (auto* cache : {&unsortedIndices_, &packIndices_, &unpackIndices_, &previousRows_})
    cache->clear();
}

PackedSequenceOrder& PackedSequenceOrder::threadLocal(std::span<const int32_t> starts,
                                                      bool reverse) {
  thread_local PackedSequenceOrder order;
  order.assign(starts, reverse);
  return order;
}

const std::vector<int32_t>& PackedSequenceOrder::unsortedIndices() {
  return cachedInverse(sortedIndices_, unsortedIndices_);
}

const std::vector<int32_t>& PackedSequenceOrder::packIndices() {
  if (packIndices_.empty()) {
    forEachRow([&](int32_t, int32_t, int32_t sequence, int32_t position) {
      packIndices_.push_back(starts_[sequence] + position);
    });
  }
  return packIndices_;
}

const std::vector<int32_t>& PackedSequenceOrder::unpackIndices() {
  return cachedInverse(packIndices(), unpackIndices_);
}

const std::vector<int32_t>& PackedSequenceOrder::previousRows() {
  if (previousRows_.empty()) {
    previousRows_.resize(starts_.back());
    std::iota(previousRows_.begin(), previousRows_.end(), reverse_ ? 1 : -1);
    for (int64_t i = 0; i < sequenceCount(); ++i) {
      if (length(i) > 0) previousRows_[reverse_ ? starts_[i + 1] - 1 : starts_[i]] = -1;
    }
  }
  return previousRows_;
}

const std::vector<int32_t>& cachedInverse(const std::vector<int32_t>& permutation,
                                          std::vector<int32_t>& cache) {
  if (cache.empty()) {
    cache.resize(permutation.size());
    for (int32_t i = 0; i < std::ssize(permutation); ++i) cache[permutation[i]] = i;
  }
  return cache;
}

}  // namespace paddle
