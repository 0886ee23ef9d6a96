#pragma once

#include <algorithm>
#include <numeric>
#include <span>

#include "paddle/base/Error.h"
#include "paddle/tensor/Batch.h"

// Accessors, argmax and argsort for ops and evaluators that work on HostTensors.

namespace paddle {

/// Segment i of a list of offsets.
inline Range segmentOf(const std::vector<int32_t>& offsets, int64_t i) {
  return {offsets[i], offsets[i + 1]};
}

inline std::span<const float> rowOf(const HostTensor& tensor, int64_t row) {
  return std::span(tensor.values).subspan(row * tensor.type.width, tensor.type.width);
}

/// All the values of one sample of a dense tensor.
inline std::span<const float> valuesOf(const HostTensor& tensor, int64_t sample) {
  const Range entries = tensor.entriesOf(sample);
  return std::span(tensor.values).subspan(entries.begin, entries.size());
}

inline std::span<const int32_t> idsOf(const HostTensor& tensor, int64_t sample) {
  const Range entries = tensor.entriesOf(sample);
  return std::span(tensor.ids).subspan(entries.begin, entries.size());
}

inline int64_t samplesIn(const HostTensor& tensor) {
  return tensor.type.level == SequenceLevel::kRow ? tensor.rows() : tensor.sequences.count();
}

/// Of equal values it gives the first.
inline int32_t argmax(std::span<const float> values) {
  return static_cast<int32_t>(std::ranges::max_element(values) - values.begin());
}

/// A stable argsort, from the largest value down.
inline std::vector<int32_t> argsortDescending(std::span<const float> values) {
  std::vector<int32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](int32_t i) { return values[i]; });
  return order;
}

/// The indices of the k largest values in that order, or of all if there are fewer.
inline std::vector<int32_t> topKIndices(std::span<const float> values, int64_t k) {
  std::vector<int32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  k = std::min(k, std::ssize(order));
  std::ranges::partial_sort(order, order.begin() + k, {},
                            [&](int32_t i) { return std::pair(-values[i], i); });
  order.resize(k);
  return order;
}

/// Fails unless the two have the same number of sequences, of the same lengths.
inline void requireSameLengths(const SequenceOffsets& input, const SequenceOffsets& label) {
  for (int64_t i = 0; i < std::min(input.count(), label.count()); ++i) {
    const int64_t steps = segmentOf(input.starts, i).size();
    const int64_t labels = segmentOf(label.starts, i).size();
    if (steps != labels)
      fail("an input sequence has {} steps, but its label has {}", steps, labels);
  }
  if (input.count() != label.count())
    fail("it has {} input sequences, but {} labels", input.count(), label.count());
}

}  // namespace paddle
