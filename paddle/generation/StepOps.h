#pragma once

#include "paddle/generation/KvCache.h"
#include "paddle/graph/Op.h"

// The ops of a decoding step. Their rows are the new steps of the cache's sequences, and the cache
// must outlive them. They have no gradients.

namespace paddle {

/// Stand-ins for the ops of ops/attention, which count each sequence's positions from 0.
std::shared_ptr<const Op> stepPositions(const KvCache& cache, int32_t first);
std::shared_ptr<const Op> stepRotary(const KvCache& cache, std::vector<float> frequencies);
/// Adds its keys and values to the cache, and attends to all that are there.
std::shared_ptr<const Op> stepSelfAttention(KvCache& cache, int64_t heads, int64_t keyWidth);
/// Its keys and values have a sequence for each prompt.
std::shared_ptr<const Op> stepCrossAttention(const KvCache& cache, int64_t heads);

/// The last row of each sequence, of dense rows or of ids.
std::shared_ptr<const Op> lastSteps();

}  // namespace paddle
