#pragma once

#include <string>

#include "paddle/tensor/Batch.h"

namespace paddle {

using SharedBlock = std::shared_ptr<const SampleBlock>;

/// A block with a key for each sample: the text that identifies it in `paddle predict`'s output.
struct KeyedBlock : SampleBlock {
  std::vector<std::string> keys;
};

/// The sample must come from a reader that was asked for keys.
inline const std::string& keyOf(const Sample& sample) {
  return static_cast<const KeyedBlock&>(*sample.block).keys[sample.index];
}

/// A block with no samples and an empty tensor for each slot.
SampleBlock emptyBlock(std::span<const TensorType> slots);

/// Calls `visit` on each array that training reads, always in the same order. It skips `entries`
/// and `numbers`, which serve only for error messages.
template <class Block, class Visit>
void forEachArray(Block& block, const Visit& visit) {
  for (auto& column : block.slots) {
    visit(column.values);
    visit(column.ids);
    visit(column.rowOffsets);
    visit(column.sequences.starts);
    visit(column.sequences.subStarts);
    visit(column.sequences.firstSubSequences);
  }
  visit(block.weights);
}

/// The total size of those arrays.
int64_t bytesOf(const SampleBlock& block);

/// An estimate of a block's memory use in the shuffle buffer. The order of samples depends on it,
/// so it is computed from the data alone and is the same on every machine.
int64_t footprintOf(const SampleBlock& block);

uint64_t hashOf(const SampleBlock& block, uint64_t seed);

/// Frees spare capacity, for a block that may be held for long.
void shrinkToFit(SampleBlock& block);

}  // namespace paddle
