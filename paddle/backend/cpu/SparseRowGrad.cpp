#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/SparseRowGrad.cpp"
#include <hwy/foreach_target.h>

#include <unordered_map>
#include <vector>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/SparseRowGrad.h"
#include "paddle/tensor/RowNumbering.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

HWY_INLINE void addEntry(const SparseRowGrad& grad, int64_t i, float* out) {
  const float* source = grad.vectors.row(grad.sources[i]);
  const float scale = grad.scales[i];
  if (grad.vectors.cols <= 2) {  // The weights of a logistic regression.
    out[0] += scale * source[0];
    if (grad.vectors.cols == 2) out[1] += scale * source[1];
    return;
  }
  write(out, grad.vectors.cols, true, [&](auto at) { return scale * at.load(source); });
}

/// Adds entries to the sums of their rows. In a long list, frequent rows get Kahan summation.
class RowAdder {
 public:
  RowAdder(std::span<const SparseRowGrad> grads, const Matrix& sums) : sums_(sums) {
    int64_t count = 0;
    for (const SparseRowGrad& grad : grads) count += grad.count;
    if (count > kLongColumn) entriesSoFar_.resize(sums.rows);
  }

  HWY_INLINE void add(const SparseRowGrad& grad, int64_t i, int32_t row) {
    if (HWY_LIKELY(entriesSoFar_.empty() || ++entriesSoFar_[row] < kLongSum))
      return addEntry(grad, i, sums_.row(row));
    addCompensated(grad, i, row);
  }

 private:
  void addCompensated(const SparseRowGrad& grad, int64_t i, int32_t row) {
    float* total = sums_.row(row);
    float* compensation = compensations_.try_emplace(row, sums_.cols).first->second.data();
    forEachVec(sums_.cols, [&](auto at) {
      CompensatedSum sum(at.load(total), at.load(compensation));
      sum.add(grad.scales[i] * at.load(grad.vectors.row(grad.sources[i])));
      at.store(total, sum.total);
      at.store(compensation, sum.compensation);
    });
  }

  Matrix sums_;
  std::vector<int32_t> entriesSoFar_;  // For each row, if the list is long.
  std::unordered_map<int32_t, std::vector<float>> compensations_;
};

void buildSparseGrad(kernel::BuildSparseGrad k) {
  std::copy_n(k.x.columnIndices, k.x.nnz, k.rows);
  for (int64_t entry = 0; entry < k.x.nnz; ++entry) k.scales[entry] = k.x.value(entry);
  for (int32_t row = 0; row < k.x.rows; ++row) {
    std::fill(k.sources + k.x.rowOffset(row), k.sources + k.x.rowOffset(row + 1),
              k.firstSource + row);
  }
}

void coalesceRows(kernel::CoalesceRows k) {
  struct Entry {
    int32_t index;  // In its gradient.
    int32_t row;    // In the table, and later in the sums.
  };
  thread_local RowNumbering threadsNumbering;
  thread_local std::vector<Entry> threadsOwnEntries;
  RowNumbering& numbering = threadsNumbering;
  std::vector<Entry>& own = threadsOwnEntries;
  const Matrix sums = k.coalesced.sums;
  // A branchless filter, since a branch would be mispredicted every other time.
  std::vector<int64_t> starts{0};
  for (const SparseRowGrad grad : k.grads) {
    int64_t count = starts.back();
    if (std::ssize(own) < count + grad.count) own.resize(count + grad.count);
    Entry* entries = own.data();
    for (int32_t i = 0; i < grad.count; ++i) {
      entries[count] = {i, grad.rows[i]};
      count += kernel::belongsTo(k.partition, grad.rows[i]);
    }
    starts.push_back(count);
  }

  numbering.restart(std::min(starts.back(), sums.rows), k.coalesced.rows);
  for (Entry& entry : std::span(own).first(starts.back()))
    entry.row = numbering.numberOf(entry.row);
  std::fill(sums.data, sums.row(numbering.count()), 0.F);
  RowAdder adder(k.grads, sums);
  for (size_t part = 0; part < k.grads.size(); ++part) {
    const SparseRowGrad grad = k.grads[part];
    for (const Entry entry : std::span(own).subspan(starts[part], starts[part + 1] - starts[part]))
      adder.add(grad, entry.index, entry.row);
  }
  *k.coalesced.count = numbering.count();
}

void scatterAddRows(kernel::ScatterAddRows k) {
  RowAdder adder(k.grads, k.dense);
  for (const SparseRowGrad grad : k.grads) {
    for (int64_t i = 0; i < grad.count; ++i) {
      if (k.rows.contains(grad.rows[i])) adder.add(grad, i, grad.rows[i]);
    }
  }
}

void clearRows(kernel::ClearRows k) {
  for (const SparseRowGrad grad : k.grads) {
    for (const int32_t row : std::span(grad.rows, grad.count)) {
      if (k.rows.contains(row)) std::fill_n(k.dense.row(row), k.dense.cols, 0);
    }
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(BuildSparseGrad, buildSparseGrad)
PADDLE_CPU_KERNEL(CoalesceRows, coalesceRows)
PADDLE_CPU_KERNEL(ScatterAddRows, scatterAddRows)
PADDLE_CPU_KERNEL(ClearRows, clearRows)
}  // namespace paddle::cpu
#endif
