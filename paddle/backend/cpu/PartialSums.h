#pragma once

#include <bit>

#include "paddle/backend/cpu/Scratch.h"
#include "paddle/base/ParallelFor.h"
#include "paddle/tensor/Views.h"

// A deterministic parallel reduction. The summands are cut into chunks whose number depends only on
// the shapes. Threads sum the chunks, and the partial sums are then added in order.

namespace paddle::cpu {

/// The number of chunks for `count` summands. It is a power of two that leaves each at least
/// `minLength`, and at most `maxChunks`, unless a chunk would then be longer than `maxLength`.
inline int64_t chunkCount(int64_t count, int64_t minLength, int64_t maxLength,
                          int64_t maxChunks = 64) {
  const uint64_t wanted = std::max<int64_t>(1, std::min(count / minLength, maxChunks));
  return std::max(static_cast<int64_t>(std::bit_floor(wanted)), divCeil(count, maxLength));
}

/// The most chunks that the gradient of a weight of `size` elements is summed in. A large weight
/// gets one, so that no copy of its gradient is made, and is divided among threads by tiles.
inline int64_t maxChunksOfWeight(int64_t size) {
  constexpr int64_t kMaxFloats = 1 << 19;
  return std::min<int64_t>(64, kMaxFloats / size);
}

/// A row of `size` numbers for each chunk.
class PartialSums {
 public:
  PartialSums(int64_t chunks, int64_t size)
      : memory_(chunks * paddedSize(size)),
        parts_{memory_.data(), chunks, size, paddedSize(size)} {}

  /// Calls `sumChunk(Range, float* part)` for each chunk of `count` summands, in parallel.
  template <class SumChunk>
  void compute(int64_t count, double cyclesEach, const SumChunk& sumChunk) {
    const auto chunks = static_cast<int>(parts_.rows);
    parallelFor(chunks, cyclesEach * static_cast<double>(count) / chunks, [&](Range own) {
      for (auto i = static_cast<int>(own.begin); i < own.end; ++i)
        sumChunk(Partition{i, chunks}.of(count), parts_.row(i));
    });
  }

  /// The same for a `sumChunk` that can use all threads itself. If the chunks would leave a fifth
  /// of the threads idle, it runs on one chunk after another.
  template <class SumChunk>
  void computeNested(int64_t count, double cyclesEach, const SumChunk& sumChunk) {
    const int threads = parallelThreads();
    const bool fillsThreads = 5 * parts_.rows > 4 * divCeil(parts_.rows, threads) * threads;
    compute(count, fillsThreads ? cyclesEach : 0, sumChunk);
  }

  const Matrix& parts() const { return parts_; }

  /// Adds the parts up. y has `size` elements in any shape.
  void writeTotal(const OutputView& y) const;

 private:
  /// Whole cache lines, since different threads write the rows.
  static int64_t paddedSize(int64_t size) { return divCeil(size, 16) * 16; }

  Scratch memory_;
  Matrix parts_;
};

/// The number of chunks for sums down the columns of x.
inline int64_t rowChunkCount(const ConstMatrix& x) {
  constexpr int64_t kMinFloats = 16 << 10;
  return chunkCount(x.rows, std::max<int64_t>(32, kMinFloats / (x.cols + 1)), /*maxLength=*/2048);
}

}  // namespace paddle::cpu
