#include "paddle/tensor/Batch.h"

#include <limits>

#include "paddle/base/Error.h"

namespace paddle {
namespace {

/// Appends the segments `range` of the offset list `from` to the offset list `to`.
void appendOffsets(const std::vector<int32_t>& from, Range range, std::vector<int32_t>& to) {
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

/// Shuffled samples are scattered over memory, which defeats the hardware prefetcher.
void prefetch(const HostTensor& tensor, int64_t sample) {
  const int64_t first = tensor.entriesOf(sample).begin;
  if (!tensor.values.empty()) __builtin_prefetch(tensor.values.data() + first);
  if (!tensor.ids.empty()) __builtin_prefetch(tensor.ids.data() + first);
}

}  // namespace

int64_t HostTensor::rows() const {
  if (type.isSparse()) return std::ssize(rowOffsets) - 1;
  return type.isDense() ? std::ssize(values) / type.width : std::ssize(ids);
}

Range HostTensor::rowsOf(int64_t sample) const {
  if (type.level == SequenceLevel::kRow) return {sample, sample + 1};
  return {sequences.starts[sample], sequences.starts[sample + 1]};
}

Range HostTensor::entriesOf(int64_t sample) const {
  const Range own = rowsOf(sample);
  if (type.isSparse()) return {rowOffsets[own.begin], rowOffsets[own.end]};
  return type.isDense() ? Range{own.begin * type.width, own.end * type.width} : own;
}

void HostTensor::clear() {
  values.clear();
  ids.clear();
  for (auto* offsets :
       {&rowOffsets, &sequences.starts, &sequences.subStarts, &sequences.firstSubSequences}) {
    offsets->resize(1);
  }
}

void HostTensor::append(const HostTensor& from, int64_t sample) {
  const Range entries = from.entriesOf(sample);
  appendItems(from.values, entries, values);
  appendItems(from.ids, entries, ids);
  if (type.isSparse()) appendOffsets(from.rowOffsets, from.rowsOf(sample), rowOffsets);
  if (type.level == SequenceLevel::kRow) return;

  appendOffsets(from.sequences.starts, {sample, sample + 1}, sequences.starts);
  if (type.level == SequenceLevel::kNested) {
    const std::vector<int32_t>& firstSubSequences = from.sequences.firstSubSequences;
    appendOffsets(firstSubSequences, {sample, sample + 1}, sequences.firstSubSequences);
    appendOffsets(from.sequences.subStarts,
                  {firstSubSequences[sample], firstSubSequences[sample + 1]}, sequences.subStarts);
  }
}

void gather(std::span<const Sample> samples, int slot, HostTensor& tensor) {
  tensor.clear();
  for (const Sample& sample : samples) prefetch(sample.block->slots[slot], sample.index);
  for (const Sample& sample : samples) tensor.append(sample.block->slots[slot], sample.index);
}

}  // namespace paddle
