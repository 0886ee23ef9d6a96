#pragma once

#include <concepts>
#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <vector>

namespace paddle {

/// An incremental index over a metric's records. It can take new ones and give a result without
/// sorting the old ones again.
class RecordIndex {
 public:
  virtual ~RecordIndex() = default;

  virtual void add(std::span<const double> records) = 0;
  /// Serializes the index as records, which would give an empty index the same results.
  virtual void appendTo(std::vector<double>& records) const = 0;
};

/// The state of a metric: sums, which merge by addition, and records (such as the scores of an
/// AUC), which merge by concatenation. Every evaluator uses this one form, so states are merged
/// across batches, replicas and ranks, and saved, without its help. Reading may update the index,
/// so it is not thread-safe.
class MetricState {
 public:
  MetricState() = default;
  MetricState(std::span<const double> sums, std::span<const double> records)
      : sums_(sums.begin(), sums.end()), unindexed_(records.begin(), records.end()) {}

  const std::vector<double>& sums() const { return sums_; }
  /// 0 if nothing was added to it.
  double sum(size_t i) const { return i < sums_.size() ? sums_[i] : 0; }

  void add(size_t i, double amount) {
    if (i >= sums_.size()) sums_.resize(i + 1);
    sums_[i] += amount;
  }

  std::vector<double> records() const;

  /// Adds a record. All records of one state must use the same Index type.
  template <std::derived_from<RecordIndex> Index>
  void record(std::initializer_list<double> fields) {
    unindexed_.insert(unindexed_.end(), fields);
    updateIndex_ = [](const MetricState& state) { state.index<Index>(); };
    indexIfLarge();
  }

  /// The index of all records, updated with those added since the last call.
  template <std::derived_from<RecordIndex> Index>
  const Index& index() const {
    if (!index_) index_ = std::make_shared<Index>();
    if (!unindexed_.empty()) {
      if (index_.use_count() > 1) index_ = std::make_shared<Index>(static_cast<Index&>(*index_));
      index_->add(unindexed_);
      unindexed_ = std::vector<double>();
    }
    return static_cast<const Index&>(*index_);
  }

  /// An empty state with the same Index type.
  MetricState emptyLike() const;

  /// Merges another state into this one.
  MetricState& operator+=(const MetricState& other);

 private:
  void indexIfLarge() const;

  std::vector<double> sums_;
  mutable std::vector<double> unindexed_;
  mutable std::shared_ptr<RecordIndex> index_;  // Copy-on-write.
  void (*updateIndex_)(const MetricState&) = nullptr;
};

/// The value of a metric that has no data. The log shows it as "nan".
inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

/// Undefined if `count` is 0.
inline double mean(double sum, double count) { return count == 0 ? kUndefined : sum / count; }

/// 0 if `whole` is 0.
inline double fraction(double part, double whole) { return whole == 0 ? 0 : part / whole; }

}  // namespace paddle
