#pragma once

#include <memory>
#include <span>
#include <vector>

#include "paddle/base/Range.h"
#include "paddle/tensor/TensorType.h"

namespace paddle {

/// A tensor that owns its data, in host memory: one slot of some samples, or a downloaded result.
struct HostTensor {
  TensorType type;
  std::vector<float> values;           // Dense rows, or the values of the sparse entries.
  std::vector<int32_t> ids;            // One for each row, or for each sparse entry.
  std::vector<int32_t> rowOffsets{0};  // CSR offsets, for sparse rows only.
  SequenceOffsets sequences;

  int64_t rows() const;
  Range rowsOf(int64_t sample) const;
  /// The range of a sample in `values` and in `ids`.
  Range entriesOf(int64_t sample) const;

  /// Removes all samples and keeps the memory.
  void clear();
  void append(const HostTensor& from, Range samples);
  void append(const HostTensor& from, int64_t sample) { append(from, {sample, sample + 1}); }
};

/// A block of samples as a data loader read them. It is immutable once it is made.
struct SampleBlock {
  std::vector<HostTensor> slots;
  // For each sample:
  std::vector<int32_t> entries;  // The line of the file list that it came from.
  std::vector<int32_t> numbers;  // Its position in that file, from 1.
  std::vector<int32_t> weights;  // What it counts for in batch_size.

  int32_t size() const { return static_cast<int32_t>(weights.size()); }
};

/// A reference to one sample of a block.
struct Sample {
  std::shared_ptr<const SampleBlock> block;
  int32_t index = 0;
  int32_t weight = 1;
};

/// A mini-batch. It only points at its samples: each replica gathers its own part, so the data is
/// copied once, in parallel, and into the cache that is about to use it.
struct Batch {
  std::vector<Sample> samples;
  int64_t size = 0;  // The sum of their weights.
  // In a cluster, a batch is one rank's part of a larger one.
  int64_t firstSample = 0;
  int64_t sizeElsewhere = 0;

  int64_t wholeSize() const { return size + sizeElsewhere; }
};

/// Replaces the contents of `tensor` with that slot of the samples.
void gather(std::span<const Sample> samples, int slot, HostTensor& tensor);

}  // namespace paddle
