#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/RowNorms.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/RowNorms.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

struct NormalizedRow {
  HWY_INLINE NormalizedRow(const float* row, int64_t count, kernel::RowNormSettings settings)
      : x(row) {
    const auto n = static_cast<float>(count);
    if (settings.centers) mean = sumOver(count, [&](auto at) { return at.load(x); }) / n;
    const float squares =
        sumOver(count, [&](auto at) { return (at.load(x) - mean) * (at.load(x) - mean); });
    inverseStd = 1 / std::sqrt(squares / n + settings.epsilon);
  }

  template <class At>
  HWY_INLINE Vec operator()(At at) const {
    return (at.load(x) - mean) * inverseStd;
  }

  const float* x;
  float mean = 0;
  float inverseStd = 0;
};

void rowNorm(kernel::RowNorm k, Range rows) {
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const NormalizedRow normalized(k.x.row(row), k.x.cols, k.settings);
    write(k.y.row(row), k.y.cols, false, [&](auto at) {
      return mulAdd(normalized(at), at.load(k.gain), k.bias ? at.load(k.bias) : Vec(0));
    });
  }
}

void rowNormGradient(kernel::RowNormGradient k, Range rows) {
  const int64_t count = k.x.cols;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const NormalizedRow normalized(k.x.row(row), count, k.settings);
    const float* dy = k.dy.row(row);
    if (k.dGainOfRows.data)
      write(k.dGainOfRows.row(row), count, false,
            [&](auto at) { return at.load(dy) * normalized(at); });
    if (!k.dx.data) continue;
    const auto g = [&](auto at) { return at.load(dy) * at.load(k.gain); };
    const float mean = k.settings.centers ? sumOver(count, g) / static_cast<float>(count) : 0;
    const float slope =
        sumOver(count, [&](auto at) { return g(at) * normalized(at); }) / static_cast<float>(count);
    writeRow(k.dx, row, [&](auto at) {
      return (g(at) - mean - slope * normalized(at)) * normalized.inverseStd;
    });
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_PARALLEL_KERNEL(RowNorm, rowNorm, k.x.rows, 50 + k.x.cols)
PADDLE_CPU_PARALLEL_KERNEL(RowNormGradient, rowNormGradient, k.x.rows, 100 + 2 * k.x.cols)
}  // namespace paddle::cpu
#endif
