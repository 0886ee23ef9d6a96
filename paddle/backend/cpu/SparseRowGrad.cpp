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

HWY_INLINE void writeTerm(const SparseRowGrad& terms, int64_t i, float* out, bool adds) {
  const float* source = terms.vectors.row(terms.sources[i]);
  const float scale = terms.scales[i];
  write(out, terms.vectors.cols, adds, [&](auto at) { return scale * at.load(source); });
}

/// Adds terms to the sums of their rows. In a long list, those of a frequent row are compensated.
class RowAdder {
 public:
  RowAdder(std::span<const SparseRowGrad> lists, const Matrix& sums) : sums_(sums) {
    int64_t count = 0;
    for (const SparseRowGrad& terms : lists) count += terms.count;
    if (count > kLongColumn) termsSoFar_.resize(sums.rows);
  }

  HWY_INLINE void add(const SparseRowGrad& terms, int64_t i, int32_t row) {
    if (HWY_LIKELY(termsSoFar_.empty() || ++termsSoFar_[row] < kLongSum))
      return writeTerm(terms, i, sums_.row(row), true);
    addCompensated(terms, i, row);
  }

 private:
  void addCompensated(const SparseRowGrad& terms, int64_t i, int32_t row) {
    float* total = sums_.row(row);
    float* lost = lost_.try_emplace(row, sums_.cols).first->second.data();
    forEachVec(sums_.cols, [&](auto at) {
      CompensatedSum sum(at.load(total), at.load(lost));
      sum.add(terms.scales[i] * at.load(terms.vectors.row(terms.sources[i])));
      at.store(total, sum.total);
      at.store(lost, sum.lost);
    });
  }

  Matrix sums_;
  std::vector<int32_t> termsSoFar_;  // For each row, if the list is long.
  std::unordered_map<int32_t, std::vector<float>> lost_;
};

void listTerms(kernel::BuildSparseGrad k) {
  std::copy_n(k.x.columns, k.x.entries, k.rows);
  for (int64_t entry = 0; entry < k.x.entries; ++entry) k.scales[entry] = k.x.value(entry);
  for (int32_t row = 0; row < k.x.rows; ++row) {
    std::fill(k.sources + k.x.start(row), k.sources + k.x.start(row + 1), k.firstSource + row);
  }
}

void mergeTerms(kernel::CoalesceRows k) {
  thread_local RowNumbering threadsNumbering;
  thread_local std::vector<int32_t> threadsOwnTerms;
  RowNumbering& numbering = threadsNumbering;
  std::vector<int32_t>& own = threadsOwnTerms;

  numbering.restart(k.merged.sums.rows, k.merged.rows);
  RowAdder adder(k.terms, k.merged.sums);
  for (const SparseRowGrad terms : k.terms) {
    // Sifted without a branch, which would be mispredicted every other time.
    own.resize(terms.count);
    int32_t ownCount = 0;
    for (int32_t i = 0; i < terms.count; ++i) {
      own[ownCount] = i;
      ownCount += kernel::belongsTo(k.share, terms.rows[i]);
    }
    for (const int32_t i : std::span(own).first(ownCount)) {
      const int32_t known = numbering.count();
      const int32_t number = numbering.numberOf(terms.rows[i]);
      if (number < known) {
        adder.add(terms, i, number);
      } else {
        writeTerm(terms, i, k.merged.sums.row(number), false);
      }
    }
  }
  *k.merged.count = numbering.count();
}

void addTerms(kernel::ScatterAddRows k) {
  RowAdder adder(k.terms, k.table);
  for (const SparseRowGrad terms : k.terms) {
    for (int64_t i = 0; i < terms.count; ++i) {
      if (k.rows.contains(terms.rows[i])) adder.add(terms, i, terms.rows[i]);
    }
  }
}

void clearTerms(kernel::ClearRows k) {
  for (const SparseRowGrad terms : k.terms) {
    for (const int32_t row : std::span(terms.rows, terms.count)) {
      if (k.rows.contains(row)) std::fill_n(k.table.row(row), k.table.cols, 0);
    }
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(BuildSparseGrad, listTerms)
PADDLE_CPU_KERNEL(CoalesceRows, mergeTerms)
PADDLE_CPU_KERNEL(ScatterAddRows, addTerms)
PADDLE_CPU_KERNEL(ClearRows, clearTerms)
}  // namespace paddle::cpu
#endif
