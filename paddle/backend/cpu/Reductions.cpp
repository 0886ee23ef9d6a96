#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Reductions.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/PartialSums.h"
#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/Reductions.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

void rowSums(kernel::RowSums k, Range rows) {
  for (int64_t row = rows.begin; row < rows.end; ++row) {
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
  const int64_t chunks = rowChunkCount(k.x);
  if (chunks == 1) return sumShortColumns(k);
  PartialSums sums(chunks, k.x.cols);
  sums.compute(k.x.rows, k.x.cols * kCopyCycles, [&](Range rows, float* part) {
    sumShortColumns({k.x.rowRange(rows), storeIn({part, 1, k.x.cols})});
  });
  sums.writeTotal(k.y);
}

/// Row i of `parts` is a summand of the row y.
void addUpParts(ConstMatrix parts, OutputView y) {
  writeRow(y, 0, [&](auto at) {
    return sumPrecisely({0, parts.rows}, /*limit=*/64, [&](Range rows) {
      Vec sum = 0;
      for (int64_t row = rows.begin; row < rows.end; ++row) sum = sum + at.load(parts.row(row));
      return sum;
    });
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
PADDLE_CPU_PARALLEL_KERNEL(RowSums, rowSums, k.x.rows, 10 + k.x.cols * kCopyCycles)
PADDLE_CPU_KERNEL(ColumnSums, columnSums)
PADDLE_CPU_KERNEL(AddToTotal, addToTotal)
HWY_EXPORT(addUpParts);

void PartialSums::writeTotal(const OutputView& y) const {
  parallelFor(
      y.size(), parts_.rows * kCopyCycles,
      [&](Range elements) {
        for (int64_t i = elements.begin; i < elements.end;) {
          const int64_t count = std::min(y.cols - i % y.cols, elements.end - i);
          const OutputView own{{y.row(i / y.cols) + i % y.cols, 1, count}, y.accumulates};
          HWY_DYNAMIC_DISPATCH(addUpParts)(parts_.columnRange({i, i + count}), own);
          i += count;
        }
      },
      /*grain=*/16);
}
}  // namespace paddle::cpu
#endif
