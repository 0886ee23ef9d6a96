#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Resampling.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/Resampling.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

void resample(kernel::Resample k, Range images) {
  const Range common{std::max<int64_t>(0, -k.shift), std::min(k.yChannels, k.xChannels - k.shift)};
  for (int64_t image = images.begin; image < images.end; ++image) {
    const float* x = k.x.row(image) + common.begin + k.shift;
    if (!k.y.accumulates && common.size() < k.yChannels) std::fill_n(k.y.row(image), k.y.cols, 0);
    for (int64_t pixel = 0; pixel < k.taps.rows; ++pixel) {
      const Range taps{k.taps.rowOffset(pixel), k.taps.rowOffset(pixel + 1)};
      float* y = k.y.row(image) + pixel * k.yChannels + common.begin;
      write(y, common.size(), k.y.accumulates, [&](auto at) {
        Vec sum = 0;
        for (int64_t tap = taps.begin; tap < taps.end; ++tap)
          sum = sum + k.taps.value(tap) * at.load(x + k.taps.columnIndices[tap] * k.xChannels);
        return sum;
      });
    }
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_PARALLEL_KERNEL(Resample, resample, k.y.rows, k.y.cols)
}  // namespace paddle::cpu
#endif
