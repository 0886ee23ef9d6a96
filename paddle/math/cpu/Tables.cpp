#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/math/cpu/Tables.cpp"
#include <hwy/foreach_target.h>

#include <bit>
#include <vector>

#include "paddle/math/cpu/Vec-inl.h"
#include "paddle/math/kernels/Tables.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// Numbers the distinct rows in order of first appearance, with open addressing. Its size follows
/// the terms and not the table, so it stays in cache.
class RowNumbering {
 public:
  void restart(int64_t mostRows, int32_t* rows) {
    shift_ = std::countl_zero(static_cast<uint32_t>(2 * mostRows + 1));
    numbers_.assign(size_t{1} << (32 - shift_), -1);
    rows_ = rows;
    count_ = 0;
  }

  int32_t count() const { return count_; }

  int32_t numberOf(int32_t row) {
    size_t slot = static_cast<uint32_t>(row) * 0x85EBCA6BU >> shift_;
    for (; numbers_[slot] >= 0; slot = (slot + 1) & (numbers_.size() - 1)) {
      if (rows_[numbers_[slot]] == row) return numbers_[slot];
    }
    rows_[count_] = row;
    return numbers_[slot] = count_++;
  }

 private:
  std::vector<int32_t> numbers_;
  int shift_ = 0;
  int32_t* rows_ = nullptr;
  int32_t count_ = 0;
};

HWY_INLINE void writeTerm(const RowTerms& terms, int64_t i, float* out, bool adds) {
  const float* source = terms.vectors.row(terms.sources[i]);
  const float scale = terms.scales[i];
  write(out, terms.vectors.cols, adds, [&](auto at) { return scale * at.load(source); });
}

void listTerms(kernel::ListTerms k) {
  std::copy_n(k.x.columns, k.x.entries, k.rows);
  for (int64_t entry = 0; entry < k.x.entries; ++entry) k.scales[entry] = k.x.value(entry);
  for (int32_t row = 0; row < k.x.rows; ++row) {
    std::fill(k.sources + k.x.start(row), k.sources + k.x.start(row + 1), k.firstSource + row);
  }
}

void mergeTerms(kernel::MergeTerms k) {
  thread_local RowNumbering threadsNumbering;
  thread_local std::vector<int32_t> threadsOwnTerms;
  RowNumbering& numbering = threadsNumbering;
  std::vector<int32_t>& own = threadsOwnTerms;

  numbering.restart(k.merged.sums.rows, k.merged.rows);
  for (const RowTerms terms : k.terms) {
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
      writeTerm(terms, i, k.merged.sums.row(number), number < known);
    }
  }
  *k.merged.count = numbering.count();
}

void addTerms(kernel::AddTerms k) {
  for (const RowTerms terms : k.terms) {
    for (int64_t i = 0; i < terms.count; ++i) {
      if (k.rows.contains(terms.rows[i])) writeTerm(terms, i, k.table.row(terms.rows[i]), true);
    }
  }
}

void clearTerms(kernel::ClearTerms k) {
  for (const RowTerms terms : k.terms) {
    for (const int32_t row : std::span(terms.rows, terms.count)) {
      if (k.rows.contains(row)) std::fill_n(k.table.row(row), k.table.cols, 0);
    }
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(ListTerms, listTerms)
PADDLE_CPU_KERNEL(MergeTerms, mergeTerms)
PADDLE_CPU_KERNEL(AddTerms, addTerms)
PADDLE_CPU_KERNEL(ClearTerms, clearTerms)
}  // namespace paddle::cpu
#endif
