#include "paddle/evaluators/MetricState.h"

namespace paddle {

std::vector<double> MetricState::records() const {
  std::vector<double> all;
  if (index_) index_->appendTo(all);
  all.insert(all.end(), unindexed_.begin(), unindexed_.end());
  return all;
}

MetricState MetricState::emptyLike() const {
  MetricState empty;
  empty.updateIndex_ = updateIndex_;
  return empty;
}

MetricState& MetricState::operator+=(const MetricState& other) {
  for (size_t i = 0; i < other.sums_.size(); ++i) add(i, other.sums_[i]);
  if (!index_ && unindexed_.empty()) {
    index_ = other.index_;
  } else if (other.index_) {
    other.index_->appendTo(unindexed_);
  }
  unindexed_.insert(unindexed_.end(), other.unindexed_.begin(), other.unindexed_.end());
  if (other.updateIndex_) updateIndex_ = other.updateIndex_;
  indexIfLarge();
  return *this;
}

// The index is more compact than raw records, so they are indexed even if no result is asked for.
void MetricState::indexIfLarge() const {
  constexpr size_t kMaxUnindexed = 1 << 20;
  if (updateIndex_ && unindexed_.size() >= kMaxUnindexed) updateIndex_(*this);
}

}  // namespace paddle
