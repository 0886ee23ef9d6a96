#include "paddle/tensor/Batch.h"

#include <limits>

#include "paddle/base/Error.h"

namespace paddle {
namespace {

/// Appends the runs `range` of the offset list `from` to the offset list `to`.
void appendRuns(const std::vector<int32_t>& from, Range range, std::vector<int32_t>& to) {
  const int64_t shift = to.back() - from[range.begin];
  if (from[range.end] + shift > std::numeric_limits<int32_t>::max()) {
    fail("a batch holds more than 2^31 rows or sparse entries; lower batch_size");
  }
  for (int64_t i = range.begin; i < range.end; ++i) {
    to.push_back(static_cast<int32_t>(from[i + 1] + shift));
  }
}

template <class T>
void appendItems(const std::vector<T>& from, Range range, std::vector<T>& to) {
  if (!from.empty()) to.insert(to.end(), from.begin() + range.begin, from.begin() + range.end);
}

/// Shuffled samples lie all over memory, where the processor cannot guess them.
void prefetch(const Column& column, int64_t sample) {
  const int64_t first = column.entriesOf(sample).begin;
  if (!column.values.empty()) __builtin_prefetch(column.values.data() + first);
  if (!column.ids.empty()) __builtin_prefetch(column.ids.data() + first);
}

}  // namespace

int64_t Column::rows() const {
  if (type.isSparse()) return std::ssize(rowStarts) - 1;
  return type.isDense() ? std::ssize(values) / type.width : std::ssize(ids);
}

Range Column::rowsOf(int64_t sample) const {
  if (type.level == Level::kRow) return {sample, sample + 1};
  return {sequences.starts[sample], sequences.starts[sample + 1]};
}

Range Column::entriesOf(int64_t sample) const {
  const Range own = rowsOf(sample);
  if (type.isSparse()) return {rowStarts[own.begin], rowStarts[own.end]};
  return type.isDense() ? Range{own.begin * type.width, own.end * type.width} : own;
}

void Column::clear() {
  values.clear();
  ids.clear();
  for (auto* offsets :
       {&rowStarts, &sequences.starts, &sequences.subStarts, &sequences.firstSubs}) {
    offsets->resize(1);
  }
}

void Column::append(const Column& from, int64_t sample) {
  const Range entries = from.entriesOf(sample);
  appendItems(from.values, entries, values);
  appendItems(from.ids, entries, ids);
  if (type.isSparse()) appendRuns(from.rowStarts, from.rowsOf(sample), rowStarts);
  if (type.level == Level::kRow) return;

  appendRuns(from.sequences.starts, {sample, sample + 1}, sequences.starts);
  if (type.level == Level::kNested) {
    const std::vector<int32_t>& firstSubs = from.sequences.firstSubs;
    appendRuns(firstSubs, {sample, sample + 1}, sequences.firstSubs);
    appendRuns(from.sequences.subStarts, {firstSubs[sample], firstSubs[sample + 1]},
               sequences.subStarts);
  }
}

void gather(std::span<const Sample> samples, int slot, Column& column) {
  column.clear();
  for (const Sample& sample : samples) prefetch(sample.block->columns[slot], sample.index);
  for (const Sample& sample : samples) column.append(sample.block->columns[slot], sample.index);
}

}  // namespace paddle
