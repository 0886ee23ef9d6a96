#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Rotary.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/Rotary.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

void rotary(kernel::Rotary k, Range rows) {
  const int64_t half = k.table.cols / 2;
  const float sign = k.turnsBack ? -1 : 1;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const float* cosines = k.table.row(k.positions[row]);
    for (int64_t first = 0; first < k.x.cols; first += 2 * half) {
      const float* x = k.x.row(row) + first;
      forEachVec(half, [&](auto at) {
        const Vec a = at.load(x);
        const Vec b = at.load(x + half);
        const Vec cosine = at.load(cosines);
        const Vec sine = sign * at.load(cosines + half);
        writeAt(k.y.columnRange({first, first + half}), row, at, a * cosine - b * sine);
        writeAt(k.y.columnRange({first + half, first + 2 * half}), row, at, b * cosine + a * sine);
      });
    }
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_PARALLEL_KERNEL(Rotary, rotary, k.x.rows, k.x.cols)
}  // namespace paddle::cpu
#endif
