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

HWY_INLINE void writeEntry(const SparseRowGrad& grad, int64_t i, float* out, bool accumulates) {
  const float* source = grad.vectors.row(grad.sources[i]);
  const float scale = grad.scales[i];
  write(out, grad.vectors.cols, accumulates, [&](auto at) { return scale * at.load(source); });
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
      return writeEntry(grad, i, sums_.row(row), true);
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
  thread_local RowNumbering threadsNumbering;
  thread_local std::vector<int32_t> threadsOwnEntries;
  RowNumbering& numbering = threadsNumbering;
  std::vector<int32_t>& own = threadsOwnEntries;

  numbering.restart(k.coalesced.sums.rows, k.coalesced.rows);
  RowAdder adder(k.grads, k.coalesced.sums);
  for (const SparseRowGrad grad : k.grads) {
    // A branchless filter, since a branch would be mispredicted every other time.
    own.resize(grad.count);
    int32_t ownCount = 0;
    for (int32_t i = 0; i < grad.count; ++i) {
      own[ownCount] = i;
      ownCount += kernel::belongsTo(k.partition, grad.rows[i]);
    }
    for (const int32_t i : std::span(own).first(ownCount)) {
      const int32_t known = numbering.count();
      const int32_t number = numbering.numberOf(grad.rows[i]);
      if (number < known) {
        adder.add(grad, i, number);
      } else {
        writeEntry(grad, i, k.coalesced.sums.row(number), false);
      }
    }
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
