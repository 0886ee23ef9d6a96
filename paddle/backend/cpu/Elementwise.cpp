#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Elementwise.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/NonTemporalWriter-inl.h"
#include "paddle/kernels/Elementwise.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// Turns matrices of one shape into single rows if none has gaps, so that narrow ones fill vectors.
template <class... Matrices>
void joinRows(Matrices&... matrices) {
  if (!(matrices.isPacked() && ...)) return;
  ((matrices.stride = matrices.cols = matrices.size(), matrices.rows = 1), ...);
}

void fill(kernel::Fill k) {
  joinRows(k.y);
  for (int64_t row = 0; row < k.y.rows; ++row)
    writeRow(k.y, row, [&](auto) { return Vec(k.value); });
}

template <class F>
void mapWith(F function, kernel::Map k) {
  if (!k.bias) joinRows(k.x, k.y);
  for (int64_t row = 0; row < k.y.rows; ++row) {
    const float* x = k.x.row(row);
    writeRow(k.y, row, [&](auto at) {
      return value(function, k.bias ? at.load(x) + at.load(k.bias) : at.load(x));
    });
  }
}

void publish(kernel::Map k) {
  const NonTemporalWriter publisher(true);
  joinRows(k.x, k.y);
  for (int64_t row = 0; row < k.y.rows; ++row) publisher.copy(k.x.row(row), k.y.row(row), k.y.cols);
}

void map(const kernel::Map& k) {
  if (k.isCopyForOthers) return publish(k);
  std::visit([&](auto function) { mapWith(function, k); }, k.function);
}

template <class F>
void mapGradientWith(F function, kernel::MapGradient k) {
  if constexpr (!std::is_base_of_v<fn::KeepsArgument, F>) k.x = k.y;
  joinRows(k.x, k.y, k.dy, k.dx);
  for (int64_t row = 0; row < k.dx.rows; ++row) {
    const float* x = k.x.row(row);
    const float* y = k.y.row(row);
    const float* dy = k.dy.row(row);
    writeRow(k.dx, row,
             [&](auto at) { return at.load(dy) * slope(function, at.load(x), at.load(y)); });
  }
}

void mapGradient(const kernel::MapGradient& k) {
  std::visit([&](auto function) { mapGradientWith(function, k); }, k.function);
}

void multiply(kernel::Multiply k) {
  for (int64_t row = 0; row < k.y.rows; ++row) {
    const float* a = k.a.row(row);
    const float* b = k.b.row(k.b.rows == 1 ? 0 : row);
    writeRow(k.y, row,
             [&](auto at) { return at.load(a) * (k.b.cols == 1 ? Vec(*b) : at.load(b)); });
  }
}

void repeatColumn(kernel::RepeatColumn k) {
  for (int64_t row = 0; row < k.y.rows; ++row) {
    const Vec x = *k.x.row(row);
    writeRow(k.y, row, [&](auto) { return x; });
  }
}

void dropout(kernel::Dropout k) {
  for (int64_t row = 0; row < k.y.rows; ++row) {
    const RandomKey key = k.rowKeys[row];
    writeRow(k.y, row, [&](auto at) {
      float draws[kLanes];
      const auto first = static_cast<uint32_t>(at.index);
#pragma omp simd
      for (uint32_t lane = 0; lane < kLanes; ++lane) draws[lane] = key.uniform(first + lane);
      return select(AllLanes{0}.load(draws) < k.rate, 0, at.load(k.x.row(row)));
    });
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(Fill, fill)
PADDLE_CPU_KERNEL(Map, map)
PADDLE_CPU_KERNEL(MapGradient, mapGradient)
PADDLE_CPU_KERNEL(Multiply, multiply)
PADDLE_CPU_KERNEL(RepeatColumn, repeatColumn)
PADDLE_CPU_KERNEL(Dropout, dropout)
}  // namespace paddle::cpu
#endif
