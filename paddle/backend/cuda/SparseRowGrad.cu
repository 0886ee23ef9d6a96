// Entries are stably sorted by row, and then one thread adds up a row's entries for one column. So
// the sums have a fixed order, and need no atomics. A frequent row would keep its threads busy for
// long, so chunks of entries that all have one row are first summed in parallel.

#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/SparseRowGrad.h"

namespace paddle::cuda {
namespace sparse {

/// The sort key of an entry that is left out. It sorts last.
constexpr uint32_t kNoRow = UINT32_MAX;

struct Entry {
  const float* vector;
  float scale;
};

struct SortedEntries {
  int32_t count = 0;
  const uint32_t* rows = nullptr;
  const int32_t* order = nullptr;  // Into `entries`.
  const Entry* entries = nullptr;
  int32_t* spare = nullptr;  // Room for `count` numbers.
  int32_t chunk = 0;         // About √count entries.
  Matrix chunkSums;          // Set only for the chunks that have one row.
  void* cubMemory = nullptr;
  size_t cubBytes = 0;

  /// Whether position i holds the first entry of a row.
  __device__ bool operator()(int32_t i) const {
    return rows[i] != kNoRow && (i == 0 || rows[i - 1] != rows[i]);
  }

  __device__ bool startsChunkOfOneRow(int32_t i) const {
    return i % chunk == 0 && chunk <= count - i && rows[i] != kNoRow &&
           rows[i + chunk - 1] == rows[i];
  }

  __device__ float termAt(int32_t i, int64_t column) const {
    const Entry& entry = entries[order[i]];
    return entry.scale * entry.vector[column];
  }

  __device__ float sumFrom(int32_t first, int64_t column) const {
    float singles = 0;
    double chunks = 0;
    for (int32_t i = first; i < count && rows[i] == rows[first];) {
      if (startsChunkOfOneRow(i)) {
        chunks += chunkSums.row(i / chunk)[column];
        i += chunk;
      } else {
        singles += termAt(i++, column);
      }
    }
    return static_cast<float>(singles + chunks);
  }
};

cudaError_t selectRowStarts(const SortedEntries& sorted, void* memory, size_t& bytes,
                            int32_t* count, StreamContext& context) {
  return cub::DeviceSelect::If(memory, bytes, thrust::counting_iterator<int32_t>(0), sorted.spare,
                               count, sorted.count, sorted, context.stream());
}

/// Sorts the entries whose rows lie in `range` and belong to `partition`.
SortedEntries sortEntries(std::span<const SparseRowGrad> parts, Range range, Partition partition,
                          StreamContext& context) {
  SortedEntries sorted;
  for (const SparseRowGrad& part : parts) sorted.count += static_cast<int32_t>(part.count);
  if (sorted.count == 0) return sorted;

  const auto sort = [&](void* memory, size_t& bytes, uint32_t* rows, int32_t* order) {
    const int64_t half = rows ? sorted.count : 0;
    return cub::DeviceRadixSort::SortPairs(memory, bytes, rows, rows + half, order, order + half,
                                           sorted.count, 0, 32, context.stream());
  };
  size_t sortBytes = 0;
  size_t selectBytes = 0;
  PADDLE_CUDA(sort(nullptr, sortBytes, nullptr, nullptr));
  PADDLE_CUDA(selectRowStarts(sorted, nullptr, selectBytes, nullptr, context));
  sorted.cubBytes = std::max(sortBytes, selectBytes);

  // The first halves of rows and order are the sort's input, and the second its output.
  ScratchLayout layout;
  const size_t rowsAt = layout.add<uint32_t>(size_t{2} * sorted.count);
  const size_t orderAt = layout.add<int32_t>(size_t{2} * sorted.count);
  const size_t entriesAt = layout.add<Entry>(sorted.count);
  sorted.chunk =
      std::clamp<int32_t>(static_cast<int32_t>(std::sqrt(sorted.count)), 32, kLongSum / 2);
  sorted.chunkSums = {nullptr, sorted.count / sorted.chunk, parts[0].vectors.cols};
  const size_t chunkSumsAt = layout.add<float>(sorted.chunkSums.size());
  const size_t cubAt = layout.add<char>(sorted.cubBytes);
  layout.allocate(context);
  auto* rows = layout.at<uint32_t>(rowsAt);
  auto* order = layout.at<int32_t>(orderAt);
  auto* entries = layout.at<Entry>(entriesAt);

  int32_t first = 0;
  for (const SparseRowGrad part : parts) {
    launchForEachElement(part.count, 1, context, [=] __device__(int64_t i, int64_t) {
      const int32_t row = part.rows[i];
      rows[first + i] = range.contains(row) && kernel::belongsTo(partition, row) ? row : kNoRow;
      order[first + i] = static_cast<int32_t>(first + i);
      entries[first + i] = {part.vectors.row(part.sources[i]), part.scales[i]};
    });
    first += static_cast<int32_t>(part.count);
  }
  sorted.cubMemory = layout.at<char>(cubAt);
  PADDLE_CUDA(sort(sorted.cubMemory, sortBytes, rows, order));
  sorted.rows = rows + sorted.count;
  sorted.order = order + sorted.count;
  sorted.entries = entries;
  sorted.spare = order;
  sorted.chunkSums.data = layout.at<float>(chunkSumsAt);
  launchForEachElement(sorted.chunkSums.rows, sorted.chunkSums.cols, context,
                       [=] __device__(int64_t chunk, int64_t c) {
                         const auto begin = static_cast<int32_t>(chunk * sorted.chunk);
                         if (!sorted.startsChunkOfOneRow(begin)) return;
                         sorted.chunkSums.row(chunk)[c] = sumOf(
                             {begin, begin + sorted.chunk},
                             [&](int64_t i) { return sorted.termAt(static_cast<int32_t>(i), c); });
                       });
  return sorted;
}

}  // namespace sparse

template <>
void run(const kernel::CoalesceRows& k, StreamContext& context) {
  const kernel::CoalescedRows coalesced = k.coalesced;
  const sparse::SortedEntries sorted =
      sparse::sortEntries(k.grads, {0, INT64_MAX}, k.partition, context);
  if (sorted.count == 0) {
    PADDLE_CUDA(cudaMemsetAsync(coalesced.count, 0, sizeof(int32_t), context.stream()));
    return;
  }
  size_t bytes = sorted.cubBytes;
  PADDLE_CUDA(sparse::selectRowStarts(sorted, sorted.cubMemory, bytes, coalesced.count, context));
  launchForEachElement(coalesced.sums.rows, coalesced.sums.cols, context,
                       [=] __device__(int64_t i, int64_t c) {
                         if (i >= *coalesced.count) return;
                         if (c == 0)
                           coalesced.rows[i] = static_cast<int32_t>(sorted.rows[sorted.spare[i]]);
                         coalesced.sums.row(i)[c] = sorted.sumFrom(sorted.spare[i], c);
                       });
}

template <>
void run(const kernel::ScatterAddRows& k, StreamContext& context) {
  const Matrix dense = k.dense;
  const sparse::SortedEntries sorted = sparse::sortEntries(k.grads, k.rows, {}, context);
  launchForEachElement(sorted.count, dense.cols, context,
                       [=] __device__(int64_t position, int64_t c) {
                         const auto i = static_cast<int32_t>(position);
                         if (sorted(i)) dense.row(sorted.rows[i])[c] += sorted.sumFrom(i, c);
                       });
}

template <>
void run(const kernel::ClearRows& k, StreamContext& context) {
  const Matrix dense = k.dense;
  const Range rows = k.rows;
  for (const SparseRowGrad part : k.grads) {
    launchForEachElement(part.count, dense.cols, context, [=] __device__(int64_t i, int64_t c) {
      if (rows.contains(part.rows[i])) dense.row(part.rows[i])[c] = 0;
    });
  }
}

}  // namespace paddle::cuda
