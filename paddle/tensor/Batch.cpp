#include "paddle/tensor/Batch.h"

#include <limits>

#include "paddle/base/Error.h"
#include "paddle/base/ParallelFor.h"

namespace paddle {
namespace {

Range spanOfSegments(const std::vector<int32_t>& offsets, Range segments) {
  return {offsets[segments.begin], offsets[segments.end]};
}

Range entriesOfRows(const HostTensor& tensor, Range rows) {
  const TensorType& type = tensor.type;
  if (type.isSparse()) return spanOfSegments(tensor.rowOffsets, rows);
  return type.isDense() ? Range{rows.begin * type.width, rows.end * type.width} : rows;
}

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

// Shuffled samples are scattered over memory, which defeats the hardware prefetcher.

/// For samples of `width` items each, whose places are known, so that threads can copy them.
template <class T>
void gatherRows(std::span<const Sample> samples, int slot, std::vector<T> HostTensor::*items,
                int64_t width, HostTensor& tensor) {
  (tensor.*items).resize(samples.size() * width);
  T* rows = (tensor.*items).data();
  parallelFor(std::ssize(samples), 10 + width, [&](Range own) {
    const auto rowOf = [&](int64_t i) {
      return (samples[i].block->slots[slot].*items).data() + samples[i].index * width;
    };
    for (int64_t i = own.begin; i < own.end; ++i) __builtin_prefetch(rowOf(i));
    for (int64_t i = own.begin; i < own.end; ++i) {
      if (width == 1) {
        rows[i] = *rowOf(i);
      } else {
        std::copy_n(rowOf(i), width, rows + i * width);
      }
    }
  });
}

/// For samples with one level of offsets: sparse rows, or sequences of dense rows or ids.
void gatherRagged(std::span<const Sample> samples, int slot, HostTensor& tensor) {
  const auto offsetsOf = [](auto& any) -> auto& {
    return any.type.isSparse() ? any.rowOffsets : any.sequences.starts;
  };
  std::vector<int32_t>& offsets = offsetsOf(tensor);
  offsets.resize(1);
  for (const Sample& sample : samples)
    __builtin_prefetch(&offsetsOf(sample.block->slots[slot])[sample.index]);
  for (const Sample& sample : samples)
    appendOffsets(offsetsOf(sample.block->slots[slot]), {sample.index, sample.index + 1}, offsets);

  const auto copy = [&](auto items) {
    const int64_t entries =
        tensor.type.isDense() ? offsets.back() * tensor.type.width : offsets.back();
    (tensor.*items).resize(entries);
    const auto rangeOf = [&](int64_t i) {
      const HostTensor& from = samples[i].block->slots[slot];
      const Range own = from.entriesOf(samples[i].index);
      return std::span(from.*items).subspan(own.begin, own.size());
    };
    parallelFor(std::ssize(samples), 50 + entries / (std::ssize(samples) + 1.), [&](Range own) {
      for (int64_t i = own.begin; i < own.end; ++i) {
        const auto from = rangeOf(i);
        __builtin_prefetch(from.data());
        __builtin_prefetch(from.data() + from.size());
      }
      for (int64_t i = own.begin; i < own.end; ++i)
        std::ranges::copy(rangeOf(i), (tensor.*items).begin() + tensor.entriesOf(i).begin);
    });
  };
  if (!tensor.type.isDense()) copy(&HostTensor::ids);
  if (tensor.type.isDense() || tensor.type.kind == TensorKind::kSparseFloat)
    copy(&HostTensor::values);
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

Range HostTensor::entriesOf(int64_t sample) const { return entriesOfRows(*this, rowsOf(sample)); }

void HostTensor::clear() {
  values.clear();
  ids.clear();
  for (auto* offsets :
       {&rowOffsets, &sequences.starts, &sequences.subStarts, &sequences.firstSubSequences}) {
    offsets->resize(1);
  }
}

void HostTensor::append(const HostTensor& from, Range samples) {
  const bool isSequence = type.level != SequenceLevel::kRow;
  const Range rows = isSequence ? spanOfSegments(from.sequences.starts, samples) : samples;
  const Range entries = entriesOfRows(from, rows);
  appendItems(from.values, entries, values);
  appendItems(from.ids, entries, ids);
  if (type.isSparse()) appendOffsets(from.rowOffsets, rows, rowOffsets);
  if (isSequence) appendOffsets(from.sequences.starts, samples, sequences.starts);
  if (type.level == SequenceLevel::kNested) {
    const std::vector<int32_t>& firstSubSequences = from.sequences.firstSubSequences;
    appendOffsets(firstSubSequences, samples, sequences.firstSubSequences);
    appendOffsets(from.sequences.subStarts, spanOfSegments(firstSubSequences, samples),
                  sequences.subStarts);
  }
}

void gather(std::span<const Sample> samples, int slot, HostTensor& tensor) {
  if (tensor.type.level == SequenceLevel::kRow && !tensor.type.isSparse()) {
    return tensor.type.isDense()
               ? gatherRows(samples, slot, &HostTensor::values, tensor.type.width, tensor)
               : gatherRows(samples, slot, &HostTensor::ids, 1, tensor);
  }
  const TensorType& type = tensor.type;
  if (type.level == (type.isSparse() ? SequenceLevel::kRow : SequenceLevel::kSequence))
    return gatherRagged(samples, slot, tensor);
  tensor.clear();
  for (const Sample& sample : samples) tensor.append(sample.block->slots[slot], sample.index);
}

}  // namespace paddle
