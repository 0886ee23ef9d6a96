#pragma once

#include <concepts>
#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <vector>

namespace paddle {

/// An evaluator's records, arranged so that it can take in more and give its result without
/// sorting the earlier ones again.
class RecordIndex {
 public:
  virtual ~RecordIndex() = default;

  virtual void add(std::span<const double> records) = 0;
  /// Appends records from which an empty index would come to the same results.
  virtual void appendTo(std::vector<double>& records) const = 0;
};

/// The state of an evaluator: sums, which add up, and records, which are joined. Every evaluator
/// keeps its state in this one form, so that states from batches, threads and machines merge, and
/// are saved, without its help. Reading a tally may index it, so threads cannot share one.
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

  /// Adds a record. All those of one tally are for the same kind of index.
  template <std::derived_from<RecordIndex> Index>
  void record(std::initializer_list<double> fields) {
    unindexed_.insert(unindexed_.end(), fields);
    updateIndex_ = [](const MetricState& state) { state.index<Index>(); };
    indexIfDue();
  }

  /// The index of all records. It takes in only those that have come since the last call.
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

  /// An empty one for the same kind of index.
  MetricState emptyLike() const;

  MetricState& operator+=(const MetricState& other);

 private:
  void indexIfDue() const;

  std::vector<double> sums_;
  mutable std::vector<double> unindexed_;
  mutable std::shared_ptr<RecordIndex> index_;  // Copies share it until one of them adds to it.
  void (*updateIndex_)(const MetricState&) = nullptr;
};

/// The result of an evaluator that has had nothing to judge by. The log shows it as "nan".
inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

/// A mean over nothing is undefined.
inline double mean(double sum, double count) { return count == 0 ? kUndefined : sum / count; }

/// A share of nothing is 0.
inline double fraction(double part, double whole) { return whole == 0 ? 0 : part / whole; }

}  // namespace paddle
