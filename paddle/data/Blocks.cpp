#include "paddle/data/Blocks.h"

#include <xxhash.h>

namespace paddle {

SampleBlock emptyBlock(std::span<const TensorType> slots) {
  SampleBlock block;
  for (const TensorType& type : slots) block.slots.push_back({.type = type});
  return block;
}

int64_t bytesOf(const SampleBlock& block) {
  size_t bytes = 0;
  forEachArray(block, [&](const auto& array) { bytes += std::span(array).size_bytes(); });
  return static_cast<int64_t>(bytes);
}

int64_t footprintOf(const SampleBlock& block) {
  constexpr int64_t kBytesPerSample = 32;  // Its entry, its number and its Sample in the buffer.
  constexpr int64_t kBytesPerSlot = 384;   // The vectors and the allocator's overhead.
  return bytesOf(block) + kBytesPerSample * block.size() + kBytesPerSlot * std::ssize(block.slots);
}

uint64_t hashOf(const SampleBlock& block, uint64_t seed) {
  forEachArray(block, [&](const auto& array) {
    seed = XXH3_64bits_withSeed(array.data(), std::span(array).size_bytes(), seed);
  });
  return seed;
}

void shrinkToFit(SampleBlock& block) {
  forEachArray(block, [](auto& array) { array.shrink_to_fit(); });
  block.entries.shrink_to_fit();
  block.numbers.shrink_to_fit();
}

}  // namespace paddle
