#pragma once

#include <cmath>

#include "paddle/base/Random.h"
#include "paddle/kernels/KernelTraits.h"

// Multi-head scaled dot-product attention (Vaswani et al., 2017) over packed sequences. As in
// FlashAttention (Dao et al., 2022) no whole matrix of scores is held: the forward pass keeps one
// number for each query and head, from which the backward pass computes the probabilities again.

namespace paddle::kernel {

/// The rows of one sample. Those of the keys need not follow the last sample's, so they may lie in
/// a cache. Queries without keys give zeros.
struct AttentionSequence {
  Range queries;
  Range keys;
  int64_t firstPosition = 0;  // Of the first query, among the keys.
};

/// y = softmax(q · kᵀ / √d) · v for each sequence and head. A head is d adjacent columns.
struct Attention {
  int64_t sequenceCount = 0;
  const AttentionSequence* sequences = nullptr;
  int64_t longest = 0;  // The most queries or keys in any sequence.
  int64_t heads = 1;
  bool isCausal = false;  // A query sees the keys up to its position.
  ConstMatrix q;
  ConstMatrix k;  // With fewer heads than q, each serves so many of its heads in a row.
  ConstMatrix v;
  /// Inverted dropout of the probabilities. The draw is `rowKeys[query][head].uniform(key)`.
  float dropRate = 0;
  const RandomKey* rowKeys = nullptr;
  Matrix y;
  Matrix logSums;  // Optional: ln Σ exp(score), for each query and head.

  PADDLE_HOST_DEVICE int64_t headWidth() const { return q.cols / heads; }
  PADDLE_HOST_DEVICE int64_t keyHeads() const { return k.cols / headWidth(); }
  PADDLE_HOST_DEVICE int64_t headsPerKeyHead() const { return q.cols / k.cols; }
  PADDLE_HOST_DEVICE float scale() const { return 1 / std::sqrt(static_cast<float>(headWidth())); }
  PADDLE_HOST_DEVICE Range columnsOf(int64_t head) const {
    return {head * headWidth(), (head + 1) * headWidth()};
  }
  /// How many keys query i of the sequence sees.
  PADDLE_HOST_DEVICE int64_t visibleKeys(const AttentionSequence& sequence, int64_t i) const {
    return isCausal ? std::min(sequence.keys.size(), sequence.firstPosition + i + 1)
                    : sequence.keys.size();
  }
};

/// `forward` is the kernel as it ran, with its results. The sequences must cover all rows once.
/// The three gradients must not overlap.
struct AttentionGradient {
  Attention forward;
  ConstMatrix dy;
  Matrix rowDots;  // Working memory, in the shape of `logSums`.
  OutputView dq;
  OutputView dk;
  OutputView dv;
};

using AttentionKernels = List<Attention, AttentionGradient>;

}  // namespace paddle::kernel
