#pragma once

#include <algorithm>
#include <numeric>
#include <span>

#include "paddle/base/Error.h"
#include "paddle/tensor/Batch.h"

// For ops and evaluators that work on the host.

namespace paddle {

/// Run i of a list of boundaries.
inline Range runOf(const std::vector<int32_t>& bounds, int64_t i) {
  return {bounds[i], bounds[i + 1]};
}

inline std::span<const float> rowOf(const Column& column, int64_t row) {
  return std::span(column.values).subspan(row * column.type.width, column.type.width);
}

/// All the values of one sample of a dense column.
inline std::span<const float> valuesOf(const Column& column, int64_t sample) {
  const Range entries = column.entriesOf(sample);
  return std::span(column.values).subspan(entries.begin, entries.size());
}

inline std::span<const int32_t> idsOf(const Column& column, int64_t sample) {
  const Range entries = column.entriesOf(sample);
  return std::span(column.ids).subspan(entries.begin, entries.size());
}

inline int64_t samplesIn(const Column& column) {
  return column.type.level == Level::kRow ? column.rows() : column.sequences.count();
}

/// Of equal values, the first.
inline int32_t largestIn(std::span<const float> values) {
  return static_cast<int32_t>(std::ranges::max_element(values) - values.begin());
}

/// The indices from that of the largest value down. Equal values keep their order.
inline std::vector<int32_t> ranking(std::span<const float> values) {
  std::vector<int32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](int32_t i) { return values[i]; });
  return order;
}

/// The first `count` of those, or all if there are fewer.
inline std::vector<int32_t> ranking(std::span<const float> values, int64_t count) {
  std::vector<int32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  count = std::min(count, std::ssize(order));
  std::ranges::partial_sort(order, order.begin() + count, {},
                            [&](int32_t i) { return std::pair(-values[i], i); });
  order.resize(count);
  return order;
}

/// For two columns that are read step by step.
inline void requireSameLengths(const Column& input, const Column& label) {
  for (int64_t i = 0; i < std::min(samplesIn(input), samplesIn(label)); ++i) {
    if (input.rowsOf(i).size() == label.rowsOf(i).size()) continue;
    fail("an input sequence has {} steps, but its label has {}", input.rowsOf(i).size(),
         label.rowsOf(i).size());
  }
  if (samplesIn(input) != samplesIn(label)) {
    fail("it has {} input sequences, but {} labels", samplesIn(input), samplesIn(label));
  }
}

}  // namespace paddle
