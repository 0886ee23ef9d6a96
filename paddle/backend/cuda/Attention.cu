// A block of threads owns 32 rows of its result, and walks over the other side's rows in tiles of
// 32. Each warp has four of its rows, and each lane one column of a tile. No two blocks write the
// same element, so there are no atomics.

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Attention.h"

namespace paddle::cuda {
namespace attention {

constexpr int kTile = kWarp;
constexpr int kWarps = kBlock / kWarp;
constexpr int kRows = kTile / kWarps;
constexpr int kChunks = 4;  // Of a tile's width. A wider head is cut into slices of so many.
constexpr int kSlice = kChunks * kTile;

using Tile = float[kTile][kTile + 1];  // The padding spreads a column over the banks.
using Scores = float[kRows];
using Sums = float[kRows][kChunks];

struct Shared {
  Tile own;
  Tile other;
};

__device__ inline int laneIndex() { return threadIdx.x % kWarp; }
__device__ inline int rowOf(int r) { return threadIdx.x / kWarp + r * kWarps; }

/// Up to 32 rows of a sequence from row `first` on, in one head.
__device__ inline ConstMatrix tileOf(const ConstMatrix& x, Range sequence, int64_t first,
                                     Range columns) {
  return {x.row(sequence.begin + first) + columns.begin,
          std::min(sequence.size() - first, int64_t{kTile}), columns.size(), x.stride};
}

__device__ inline void load(const ConstMatrix& x, int64_t firstColumn, Tile& tile) {
  const int64_t c = firstColumn + laneIndex();
  for (int r = 0; r < kRows; ++r)
    tile[rowOf(r)][laneIndex()] = rowOf(r) < x.rows && c < x.cols ? x.row(rowOf(r))[c] : 0;
}

/// products = own · otherᵀ
__device__ inline void multiply(const ConstMatrix& own, const ConstMatrix& other, Shared& shared,
                                Scores& products) {
  for (float& product : products) product = 0;
  for (int64_t first = 0; first < own.cols; first += kTile) {
    load(own, first, shared.own);
    load(other, first, shared.other);
    __syncthreads();
    for (int c = 0; c < kTile; ++c) {
      for (int r = 0; r < kRows; ++r)
        products[r] = fmaf(shared.own[rowOf(r)][c], shared.other[laneIndex()][c], products[r]);
    }
    __syncthreads();
  }
}

/// sums += weights · one slice of `other`
__device__ inline void accumulate(const Scores& weights, const ConstMatrix& other, int64_t slice,
                                  Shared& shared, Sums& sums) {
  for (int r = 0; r < kRows; ++r) shared.own[rowOf(r)][laneIndex()] = weights[r];
#pragma unroll
  for (int chunk = 0; chunk < kChunks; ++chunk) {
    if (slice + chunk * kTile >= other.cols) break;
    load(other, slice + chunk * kTile, shared.other);
    __syncthreads();
    for (int j = 0; j < kTile; ++j) {
      for (int r = 0; r < kRows; ++r)
        sums[r][chunk] =
            fmaf(shared.own[rowOf(r)][j], shared.other[j][laneIndex()], sums[r][chunk]);
    }
    __syncthreads();
  }
}

/// What a block computes: 32 rows of a sequence, in one slice of one head.
struct Job {
  __device__ void write(const Sums& sums, const OutputView& out, Range rows, Range columns) const {
#pragma unroll
    for (int i = 0; i < kRows * kChunks; ++i) {
      const int64_t row = rows.begin + first + rowOf(i / kChunks);
      const int64_t c = columns.begin + slice + i % kChunks * kTile + laneIndex();
      if (row < rows.end && c < columns.end) out.write(row, c, sums[i / kChunks][i % kChunks]);
    }
  }

  kernel::AttentionSequence sequence;
  int64_t head;
  int64_t first;  // Within the sequence.
  int64_t slice;  // Its first column within the head.
};

PADDLE_HOST_DEVICE inline int64_t jobCount(const kernel::Attention& k, int64_t heads) {
  return k.sequenceCount * heads * divCeil(k.longest, kTile) * divCeil(k.headWidth(), kSlice);
}

/// Calls `body(Job)` for this block's jobs, over the queries or over the keys.
template <class Body>
__device__ void forEachJob(const kernel::Attention& k, bool ofKeys, const Body& body) {
  const int64_t heads = ofKeys ? k.keyHeads() : k.heads;
  const int64_t tiles = divCeil(k.longest, kTile);
  const int64_t slices = divCeil(k.headWidth(), kSlice);
  for (int64_t i = blockIdx.x; i < jobCount(k, heads); i += gridDim.x) {
    const Job job{k.sequences[i / slices / tiles / heads], i / slices / tiles % heads,
                  i / slices % tiles * kTile, i % slices * kSlice};
    if (job.first < (ofKeys ? job.sequence.keys : job.sequence.queries).size()) body(job);
  }
}

__device__ inline bool sees(const kernel::Attention& k, const kernel::AttentionSequence& sequence,
                            int64_t query, int64_t key) {
  return query < sequence.queries.size() && key < k.visibleKeys(sequence, query);
}

__device__ inline float dropoutFactor(const kernel::Attention& k, int64_t row, int64_t head,
                                      int64_t key) {
  if (k.dropRate == 0) return 1;
  return k.rowKeys[row][head].uniform(static_cast<uint32_t>(key)) < k.dropRate
             ? 0
             : 1 / (1 - k.dropRate);
}

template <class Combine>
__device__ float acrossWarp(float x, const Combine& combine) {
  for (int laneMask = kWarp / 2; laneMask > 0; laneMask /= 2)
    x = combine(x, __shfl_xor_sync(~0U, x, laneMask));
  return x;
}

/// The online softmax: the sums so far are scaled down whenever a higher score turns up.
__global__ void __launch_bounds__(kBlock) forwardKernel(kernel::Attention k) {
  __shared__ Shared shared;
  forEachJob(k, /*ofKeys=*/false, [&](const Job& job) {
    const kernel::AttentionSequence& sequence = job.sequence;
    const Range keyColumns = k.columnsOf(job.head / k.headsPerKeyHead());
    Scores peaks = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    Scores totals = {};
    Sums sums = {};
    for (int64_t first = 0; first < k.visibleKeys(sequence, job.first + kTile - 1);
         first += kTile) {
      Scores p;
      multiply(tileOf(k.q, sequence.queries, job.first, k.columnsOf(job.head)),
               tileOf(k.k, sequence.keys, first, keyColumns), shared, p);
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        const int64_t query = job.first + rowOf(r);
        const bool isSeen = sees(k, sequence, query, first + laneIndex());
        const float score = isSeen ? p[r] * k.scale() : -INFINITY;
        const float peak =
            fmaxf(peaks[r], acrossWarp(score, [](float a, float b) { return fmaxf(a, b); }));
        const float shrink = peak == peaks[r] ? 1 : exp(peaks[r] - peak);
        p[r] = isSeen ? exp(score - peak) : 0;
        peaks[r] = peak;
        totals[r] = totals[r] * shrink + acrossWarp(p[r], [](float a, float b) { return a + b; });
        for (float& sum : sums[r]) sum *= shrink;
        if (isSeen)
          p[r] *= dropoutFactor(k, sequence.queries.begin + query, job.head, first + laneIndex());
      }
      accumulate(p, tileOf(k.v, sequence.keys, first, keyColumns), job.slice, shared, sums);
    }
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      for (float& sum : sums[r]) sum = sequence.keys.size() > 0 ? sum / totals[r] : 0;
      const int64_t row = sequence.queries.begin + job.first + rowOf(r);
      if (k.logSums.data && row < sequence.queries.end && job.slice + laneIndex() == 0)
        k.logSums.row(row)[job.head] = peaks[r] + log(totals[r]);
    }
    job.write(sums, {k.y, false}, sequence.queries, k.columnsOf(job.head));
  });
}

/// Turns a score into its probability, and the gradient of that into the score's.
__device__ inline void differentiateSoftmax(const kernel::AttentionGradient& work,
                                            const kernel::AttentionSequence& sequence, int64_t head,
                                            int64_t query, int64_t key, float& p, float& d) {
  const kernel::Attention& k = work.forward;
  if (!sees(k, sequence, query, key)) {
    p = d = 0;
    return;
  }
  const int64_t row = sequence.queries.begin + query;
  const float probability = exp(p * k.scale() - k.logSums.row(row)[head]);
  const float kept = dropoutFactor(k, row, head, key);
  d = k.scale() * probability * (kept * d - work.rowDots.row(row)[head]);
  p = kept * probability;
}

__global__ void __launch_bounds__(kBlock) queryGradientKernel(kernel::AttentionGradient work) {
  __shared__ Shared shared;
  const kernel::Attention& k = work.forward;
  forEachJob(k, /*ofKeys=*/false, [&](const Job& job) {
    const kernel::AttentionSequence& sequence = job.sequence;
    const Range columns = k.columnsOf(job.head);
    const Range keyColumns = k.columnsOf(job.head / k.headsPerKeyHead());
    Sums sums = {};
    for (int64_t first = 0; first < k.visibleKeys(sequence, job.first + kTile - 1);
         first += kTile) {
      const ConstMatrix keys = tileOf(k.k, sequence.keys, first, keyColumns);
      Scores p;
      Scores d;
      multiply(tileOf(k.q, sequence.queries, job.first, columns), keys, shared, p);
      multiply(tileOf(work.dy, sequence.queries, job.first, columns),
               tileOf(k.v, sequence.keys, first, keyColumns), shared, d);
      for (int r = 0; r < kRows; ++r)
        differentiateSoftmax(work, sequence, job.head, job.first + rowOf(r), first + laneIndex(),
                             p[r], d[r]);
      accumulate(d, keys, job.slice, shared, sums);
    }
    job.write(sums, work.dq, sequence.queries, columns);
  });
}

__global__ void __launch_bounds__(kBlock) keyGradientKernel(kernel::AttentionGradient work) {
  __shared__ Shared shared;
  const kernel::Attention& k = work.forward;
  forEachJob(k, /*ofKeys=*/true, [&](const Job& job) {
    const kernel::AttentionSequence& sequence = job.sequence;
    const Range keyColumns = k.columnsOf(job.head);
    Sums dKeys = {};
    Sums dValues = {};
    for (int64_t head = job.head * k.headsPerKeyHead(); head < (job.head + 1) * k.headsPerKeyHead();
         ++head) {
      for (int64_t first = 0; first < sequence.queries.size(); first += kTile) {
        if (k.visibleKeys(sequence, first + kTile - 1) <= job.first) continue;
        const ConstMatrix queries = tileOf(k.q, sequence.queries, first, k.columnsOf(head));
        const ConstMatrix dOutputs = tileOf(work.dy, sequence.queries, first, k.columnsOf(head));
        Scores p;
        Scores d;
        multiply(tileOf(k.k, sequence.keys, job.first, keyColumns), queries, shared, p);
        multiply(tileOf(k.v, sequence.keys, job.first, keyColumns), dOutputs, shared, d);
        for (int r = 0; r < kRows; ++r)
          differentiateSoftmax(work, sequence, head, first + laneIndex(), job.first + rowOf(r),
                               p[r], d[r]);
        accumulate(p, dOutputs, job.slice, shared, dValues);
        accumulate(d, queries, job.slice, shared, dKeys);
      }
    }
    job.write(dKeys, work.dk, sequence.keys, keyColumns);
    job.write(dValues, work.dv, sequence.keys, keyColumns);
  });
}

template <class K>
void launchJobs(void (*kernel)(K), int64_t jobs, const K& work, StreamContext& context) {
  if (jobs > 0) launchKernel(kernel, blocksFor(jobs * kBlock, context), context.stream(), work);
}

}  // namespace attention

template <>
void run(const kernel::Attention& k, StreamContext& context) {
  attention::launchJobs(attention::forwardKernel, attention::jobCount(k, k.heads), k, context);
}

template <>
void run(const kernel::AttentionGradient& k, StreamContext& context) {
  const int64_t heads = k.forward.heads;
  const int64_t width = k.forward.headWidth();
  launchForEachByWarp(k.dy.rows * heads, context, [=] __device__(int64_t i, Lane lane) {
    const float* y = k.forward.y.row(i / heads) + i % heads * width;
    const float* dy = k.dy.row(i / heads) + i % heads * width;
    const float dot = lane.sum(width, [&](int64_t c) { return y[c] * dy[c]; });
    if (lane.index == 0) k.rowDots.row(i / heads)[i % heads] = dot;
  });
  attention::launchJobs(attention::queryGradientKernel, attention::jobCount(k.forward, heads), k,
                        context);
  attention::launchJobs(attention::keyGradientKernel,
                        attention::jobCount(k.forward, k.forward.keyHeads()), k, context);
}

}  // namespace paddle::cuda
