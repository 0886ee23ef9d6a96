#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/SparseOps.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/SparseOps.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

void csrMatmul(kernel::CsrMatmul k) {
  constexpr int64_t kLookAhead = 8;
  int64_t fetched = 0;
  for (int64_t row = 0; row < k.a.rows; ++row) {
    const Range entries{k.a.rowOffset(row), k.a.rowOffset(row + 1)};
    for (; fetched < std::min(entries.end + kLookAhead, k.a.nnz); ++fetched) {
      prefetchRow(k.b.row(std::max(k.a.columnIndices[fetched], 0)), k.b.cols);
    }
    writeRow(k.c, row, [&](auto at) {
      return sumPrecisely(entries, kLongSum, [&](Range block) {
        Vec sum = 0;
        for (int64_t entry = block.begin; entry < block.end; ++entry) {
          const int32_t column = k.a.columnIndices[entry];
          if (column >= 0) sum = sum + k.a.value(entry) * at.load(k.b.row(column));
        }
        return sum;
      });
    });
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(CsrMatmul, csrMatmul)
}  // namespace paddle::cpu
#endif
