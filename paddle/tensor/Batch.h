#pragma once

#include <memory>
#include <span>
#include <vector>

#include "paddle/base/Range.h"
#include "paddle/tensor/Type.h"

namespace paddle {

/// One slot of a run of samples, in host memory.
struct Column {
  Type type;
  std::vector<float> values;          // Dense rows, or the values of the sparse entries.
  std::vector<int32_t> ids;           // One for each row, or for each sparse entry.
  std::vector<int32_t> rowStarts{0};  // Sparse rows only.
  SequenceOffsets sequences;

  int64_t rows() const;
  Range rowsOf(int64_t sample) const;
  /// Where a sample lies in `values` and in `ids`.
  Range entriesOf(int64_t sample) const;

  /// Empties the column and keeps its memory.
  void clear();
  void append(const Column& from, int64_t sample);
};

/// Samples as a source read them, a column for each slot. It does not change once it is made.
struct SampleBlock {
  std::vector<Column> columns;
  // For each sample:
  std::vector<int32_t> entries;  // Its entry in the source's list.
  std::vector<int32_t> numbers;  // Its number within that entry, from 1.
  std::vector<int32_t> weights;  // What it counts for in batch_size.

  int32_t size() const { return static_cast<int32_t>(weights.size()); }
};

struct Sample {
  std::shared_ptr<const SampleBlock> block;
  int32_t index = 0;
  int32_t weight = 1;
};

/// A batch only points at its samples. Each trainer thread gathers its own slice, so the data is
/// copied once, in parallel, and into the cache that is about to use it.
struct Batch {
  std::vector<Sample> samples;
  int64_t size = 0;  // The sum of their weights.
  // In a cluster, a batch is one rank's part of a larger one.
  int64_t firstSample = 0;
  int64_t sizeElsewhere = 0;

  int64_t wholeSize() const { return size + sizeElsewhere; }
};

/// Replaces the contents of `column` with that slot of the samples.
void gather(std::span<const Sample> samples, int slot, Column& column);

}  // namespace paddle
