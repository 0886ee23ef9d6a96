// Terms are sorted by row, stably, and then one thread adds up each row's terms for one column. So
// the sums have a fixed order, and need no atomics.

#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/SparseRowGrad.h"

namespace paddle::cuda {
namespace tables {

/// Stands for the row of a term that is left out. It sorts last.
constexpr uint32_t kNoRow = UINT32_MAX;

struct Term {
  const float* vector;
  float scale;
};

struct SortedTerms {
  int32_t count = 0;
  const uint32_t* rows = nullptr;
  const int32_t* order = nullptr;  // Into `terms`.
  const Term* terms = nullptr;
  int32_t* spare = nullptr;  // Room for `count` numbers.
  void* cubMemory = nullptr;
  size_t cubBytes = 0;

  /// Whether place i holds the first term of a row.
  __device__ bool operator()(int32_t i) const {
    return rows[i] != kNoRow && (i == 0 || rows[i - 1] != rows[i]);
  }

  __device__ float sumFrom(int32_t first, int64_t column) const {
    float head = 0;
    double tail = 0;
    for (int32_t i = first; i < count && rows[i] == rows[first]; ++i) {
      const Term& term = terms[order[i]];
      if (i - first < kLongSum) {
        head += term.scale * term.vector[column];
      } else {
        tail += term.scale * term.vector[column];
      }
    }
    return static_cast<float>(head + tail);
  }
};

cudaError_t selectFirstTerms(const SortedTerms& sorted, void* memory, size_t& bytes, int32_t* count,
                             Queue& queue) {
  return cub::DeviceSelect::If(memory, bytes, thrust::counting_iterator<int32_t>(0), sorted.spare,
                               count, sorted.count, sorted, queue.stream());
}

/// Keeps the terms whose rows lie in `range` and belong to `share`.
SortedTerms sortTerms(std::span<const SparseRowGrad> parts, Range range, Partition share,
                      Queue& queue) {
  SortedTerms sorted;
  for (const SparseRowGrad& part : parts) sorted.count += static_cast<int32_t>(part.count);
  if (sorted.count == 0) return sorted;

  const auto sort = [&](void* memory, size_t& bytes, uint32_t* rows, int32_t* order) {
    const int64_t half = rows ? sorted.count : 0;
    return cub::DeviceRadixSort::SortPairs(memory, bytes, rows, rows + half, order, order + half,
                                           sorted.count, 0, 32, queue.stream());
  };
  size_t sortBytes = 0;
  size_t selectBytes = 0;
  PADDLE_CUDA(sort(nullptr, sortBytes, nullptr, nullptr));
  PADDLE_CUDA(selectFirstTerms(sorted, nullptr, selectBytes, nullptr, queue));
  sorted.cubBytes = std::max(sortBytes, selectBytes);

  // The first halves of rows and order are the sort's input, and the second its output.
  ScratchLayout layout;
  const size_t rowsAt = layout.add<uint32_t>(size_t{2} * sorted.count);
  const size_t orderAt = layout.add<int32_t>(size_t{2} * sorted.count);
  const size_t termsAt = layout.add<Term>(sorted.count);
  const size_t cubAt = layout.add<char>(sorted.cubBytes);
  layout.place(queue);
  auto* rows = layout.at<uint32_t>(rowsAt);
  auto* order = layout.at<int32_t>(orderAt);
  auto* terms = layout.at<Term>(termsAt);

  int32_t first = 0;
  for (const SparseRowGrad part : parts) {
    forEachCell(part.count, 1, queue, [=] __device__(int64_t i, int64_t) {
      const int32_t row = part.rows[i];
      rows[first + i] = range.contains(row) && kernel::belongsTo(share, row) ? row : kNoRow;
      order[first + i] = static_cast<int32_t>(first + i);
      terms[first + i] = {part.vectors.row(part.sources[i]), part.scales[i]};
    });
    first += static_cast<int32_t>(part.count);
  }
  sorted.cubMemory = layout.at<char>(cubAt);
  PADDLE_CUDA(sort(sorted.cubMemory, sortBytes, rows, order));
  sorted.rows = rows + sorted.count;
  sorted.order = order + sorted.count;
  sorted.terms = terms;
  sorted.spare = order;
  return sorted;
}

}  // namespace tables

template <>
void run(const kernel::BuildSparseGrad& k, Queue& queue) {
  forEachByWarp(k.x.rows, queue, [=] __device__(int64_t r, Lane lane) {
    for (int64_t entry = k.x.start(r) + lane.index; entry < k.x.start(r + 1); entry += kWarp) {
      k.rows[entry] = k.x.columns[entry];
      k.sources[entry] = static_cast<int32_t>(k.firstSource + r);
      k.scales[entry] = k.x.value(entry);
    }
  });
}

template <>
void run(const kernel::CoalesceRows& k, Queue& queue) {
  const kernel::CoalescedRows merged = k.merged;
  const tables::SortedTerms sorted = tables::sortTerms(k.terms, {0, INT64_MAX}, k.share, queue);
  if (sorted.count == 0) {
    PADDLE_CUDA(cudaMemsetAsync(merged.count, 0, sizeof(int32_t), queue.stream()));
    return;
  }
  size_t bytes = sorted.cubBytes;
  PADDLE_CUDA(tables::selectFirstTerms(sorted, sorted.cubMemory, bytes, merged.count, queue));
  forEachCell(merged.sums.rows, merged.sums.cols, queue, [=] __device__(int64_t i, int64_t c) {
    if (i >= *merged.count) return;
    if (c == 0) merged.rows[i] = static_cast<int32_t>(sorted.rows[sorted.spare[i]]);
    merged.sums.row(i)[c] = sorted.sumFrom(sorted.spare[i], c);
  });
}

template <>
void run(const kernel::ScatterAddRows& k, Queue& queue) {
  const Matrix table = k.table;
  const tables::SortedTerms sorted = tables::sortTerms(k.terms, k.rows, {}, queue);
  forEachCell(sorted.count, table.cols, queue, [=] __device__(int64_t place, int64_t c) {
    const auto i = static_cast<int32_t>(place);
    if (sorted(i)) table.row(sorted.rows[i])[c] += sorted.sumFrom(i, c);
  });
}

template <>
void run(const kernel::ClearRows& k, Queue& queue) {
  const Matrix table = k.table;
  const Range rows = k.rows;
  for (const SparseRowGrad part : k.terms) {
    forEachCell(part.count, table.cols, queue, [=] __device__(int64_t i, int64_t c) {
      if (rows.contains(part.rows[i])) table.row(part.rows[i])[c] = 0;
    });
  }
}

}  // namespace paddle::cuda
