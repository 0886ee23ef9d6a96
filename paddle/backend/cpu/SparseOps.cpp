#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/SparseOps.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/SparseOps.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// Adds up those entries of a times their rows of b, for `kCount` vectors from `at` on.
template <int kCount, class At>
HWY_INLINE void sumEntries(const kernel::CsrMatmul& k, Range entries, At at,
                           hn::Vec<Floats> (&sums)[kCount]) {
  for (int64_t entry = entries.begin; entry < entries.end; ++entry) {
    const int32_t column = k.a.columnIndices[entry];
    if (column < 0) continue;
    for (int v = 0; v < kCount; ++v)
      sums[v] = mulAdd(k.a.value(entry), at.load(k.b.row(column) + v * kLanes), sums[v]).raw;
  }
}

void csrMatmul(kernel::CsrMatmul k, Range rows) {
  constexpr int64_t kLookAhead = 16;
  int64_t fetched = rows.size() > 0 ? k.a.rowOffset(rows.begin) : 0;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const Range entries{k.a.rowOffset(row), k.a.rowOffset(row + 1)};
    for (; fetched < std::min(entries.end + kLookAhead, k.a.nnz); ++fetched)
      prefetchRow(k.b.row(std::max(k.a.columnIndices[fetched], 0)), k.b.cols);
    if (entries.size() > kLongSum) {
      writeRow(k.c, row, [&](auto at) {
        return sumPrecisely(entries, kLongSum, [&](Range block) {
          hn::Vec<Floats> sums[1] = {};
          sumEntries(k, block, at, sums);
          return Vec(sums[0]);
        });
      });
      continue;
    }
    forEachVecRun(k.c.cols, [&](auto at, auto count) {
      hn::Vec<Floats> sums[count] = {};
      sumEntries<count>(k, entries, at, sums);
      for (int v = 0; v < count; ++v, at.index += kLanes) writeAt(k.c, row, at, sums[v]);
    });
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_PARALLEL_KERNEL(CsrMatmul, csrMatmul, k.a.rows,
                           (20 + k.c.cols * kCopyCycles) * (k.a.nnz + 1) / (k.a.rows + 1))
}  // namespace paddle::cpu
#endif
