#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "paddle/base/Range.h"

namespace paddle {

/// The order in which a recurrent op visits a batch of sequences, as in PyTorch's PackedSequence:
/// sorted by decreasing length, and time-major. The sequences that are still running at a step are
/// a prefix of those of the step before, so no step needs padding or a mask.
///
/// For the sequences [a0], [b0 b1 b2] and [c0 c1], the packed order is b0 c0 a0 | b1 c1 | b2.
class PackedSequenceOrder {
 public:
  /// `starts` has each sequence's first row, and then the total. With `reverse`, each sequence is
  /// read from its own end.
  void assign(std::span<const int32_t> starts, bool reverse);
  /// Assigns an instance that the thread reuses, to save allocations. Valid until the next call.
  static PackedSequenceOrder& threadLocal(std::span<const int32_t> starts, bool reverse);

  int64_t sequenceCount() const { return std::ssize(sortedIndices_); }
  int32_t length(int64_t sequence) const { return starts_[sequence + 1] - starts_[sequence]; }
  int64_t stepCount() const { return std::ssize(stepStarts_) - 1; }
  /// The packed rows of step t.
  Range step(int64_t t) const { return {stepStarts_[t], stepStarts_[t + 1]}; }
  /// The number of sequences that are longer than t.
  int64_t batchSize(int64_t t) const { return step(t).size(); }
  /// The sequences, longest first. Equal lengths keep their order.
  const std::vector<int32_t>& sortedIndices() const { return sortedIndices_; }

  /// Calls `visit(step, rank, sequence, position)` for each row, in packed order. The rank is the
  /// index into `sortedIndices`, and the position is that of the row within its sequence.
  template <class Visit>
  void forEachRow(const Visit& visit) const {
    for (int32_t t = 0; t < stepCount(); ++t) {
      for (int32_t rank = 0; rank < batchSize(t); ++rank) {
        const int32_t sequence = sortedIndices_[rank];
        visit(t, rank, sequence, reverse_ ? length(sequence) - 1 - t : t);
      }
    }
  }

  // Indices for `gatherRows`. Each list is computed at its first use.

  /// The inverse of `sortedIndices`.
  const std::vector<int32_t>& unsortedIndices();
  /// For each packed row, its row in the batch.
  const std::vector<int32_t>& packIndices();
  /// For each row of the batch, its packed row.
  const std::vector<int32_t>& unpackIndices();
  /// For each row of the batch, the row of the previous step, or −1 at the first step.
  const std::vector<int32_t>& previousRows();

 private:
  std::vector<int32_t> starts_;
  bool reverse_ = false;
  std::vector<int32_t> sortedIndices_;
  std::vector<int64_t> stepStarts_{0};

  std::vector<int32_t> unsortedIndices_;
  std::vector<int32_t> packIndices_;
  std::vector<int32_t> unpackIndices_;
  std::vector<int32_t> previousRows_;
};

/// Fills `cache` with the inverse of the permutation, unless it is filled already.
const std::vector<int32_t>& cachedInverse(const std::vector<int32_t>& permutation,
                                          std::vector<int32_t>& cache);

}  // namespace paddle
