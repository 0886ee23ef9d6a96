#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Reductions.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/BlockedSums.h"
#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/Reductions.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

void rowSums(kernel::RowSums k) {
  for (int64_t row = 0; row < k.x.rows; ++row) {
    const float sum = sumOver(k.x.cols, [&](auto at) {
      const Vec x = at.load(k.x.row(row));
      return k.factor.data ? x * at.load(k.factor.row(row)) : x;
    });
    float& y = *k.y.row(row);
    y = k.y.accumulates ? y + sum : sum;
  }
}

void sumShortColumns(kernel::ColumnSums k) {
  // A few rows at a time, so that the walk down a column stays in cache.
  constexpr int64_t kBlockRows = 8;
  for (int64_t top = 0; top == 0 || top < k.x.rows; top += kBlockRows, k.y.accumulates = true) {
    const int64_t bottom = std::min(top + kBlockRows, k.x.rows);
    writeRow(k.y, 0, [&](auto at) {
      Vec sum = 0;
      for (int64_t row = top; row < bottom; ++row) sum = sum + at.load(k.x.row(row));
      return sum;
    });
  }
}

void columnSums(const kernel::ColumnSums& k) {
  if (k.x.rows <= kLongColumn) return sumShortColumns(k);
  sumByBlocks(k.x.rows, k.y, [&](Range rows, const Matrix& part) {
    sumShortColumns({k.x.rowRange(rows), storeIn(part)});
  });
}

void addToTotal(kernel::AddToTotal k) {
  double total = 0;
  for (int64_t row = 0; row < k.x.rows; ++row) {
    const float* x = k.x.row(row);
    total += k.x.cols == 1 ? *x : sumOver(k.x.cols, [&](auto at) { return at.load(x); });
  }
  *k.total += total;
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(RowSums, rowSums)
PADDLE_CPU_KERNEL(ColumnSums, columnSums)
PADDLE_CPU_KERNEL(AddToTotal, addToTotal)
}  // namespace paddle::cpu
#endif
