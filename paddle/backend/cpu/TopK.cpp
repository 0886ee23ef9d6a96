#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/TopK.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/TopK.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

void topKError(kernel::TopKError k, Range rows) {
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const float* scores = k.scores.row(row);
    const int32_t label = k.labels[row];
    if (label < 0 || std::isnan(scores[label])) {
      k.errors[row] = 1;
      continue;
    }
    const float labelScore = scores[label];
    const float ahead = sumOver(k.scores.cols, [&](auto at) {
      const Vec score = at.load(scores);
      const Vec lane = hn::Iota(Floats(), 0);
      const Mask winsTie = score == labelScore && lane < static_cast<float>(label - at.index);
      return select(score > labelScore || winsTie, 1, 0);
    });
    k.errors[row] = ahead < static_cast<float>(k.topK) ? 0 : 1;
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_PARALLEL_KERNEL(TopKError, topKError, k.scores.rows, 20 + k.scores.cols * kCopyCycles)
}  // namespace paddle::cpu
#endif
