#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Elementwise.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/NonTemporalWriter-inl.h"
#include "paddle/kernels/Elementwise.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

template <class... Matrices>
void keepRows(Range rows, Matrices&... matrices) {
  ((matrices = matrices.rowRange(rows)), ...);
}

/// Views matrices of one shape as single rows if all are contiguous, so that narrow ones fill
/// vectors.
template <class... Matrices>
void flatten(Matrices&... matrices) {
  if (!(matrices.isContiguous() && ...)) return;
  ((matrices.stride = matrices.cols = matrices.size(), matrices.rows = 1), ...);
}

void fill(kernel::Fill k, Range rows) {
  keepRows(rows, k.y);
  flatten(k.y);
  for (int64_t row = 0; row < k.y.rows; ++row)
    writeRow(k.y, row, [&](auto) { return Vec(k.value); });
}

template <class F>
void unaryWith(F function, kernel::Unary k) {
  if (!k.bias) flatten(k.x, k.y);
  for (int64_t row = 0; row < k.y.rows; ++row) {
    const float* x = k.x.row(row);
    writeRow(k.y, row, [&](auto at) {
      return value(function, k.bias ? at.load(x) + at.load(k.bias) : at.load(x));
    });
  }
}

void copyNonTemporal(kernel::Unary k) {
  const NonTemporalWriter writer(true);
  flatten(k.x, k.y);
  for (int64_t row = 0; row < k.y.rows; ++row) writer.copy(k.x.row(row), k.y.row(row), k.y.cols);
}

void unary(kernel::Unary k, Range rows) {
  keepRows(rows, k.x, k.y);
  if (k.nonTemporal) return copyNonTemporal(k);
  std::visit([&](auto function) { unaryWith(function, k); }, k.function);
}

template <class F>
void unaryGradientWith(F function, kernel::UnaryGradient k, Range rows) {
  if constexpr (!std::is_base_of_v<fn::GradientNeedsInput, F>) k.x = k.y;
  keepRows(rows, k.x, k.y, k.dy, k.dx);
  flatten(k.x, k.y, k.dy, k.dx);
  for (int64_t row = 0; row < k.dx.rows; ++row) {
    const float* x = k.x.row(row);
    const float* y = k.y.row(row);
    const float* dy = k.dy.row(row);
    writeRow(k.dx, row,
             [&](auto at) { return at.load(dy) * derivative(function, at.load(x), at.load(y)); });
  }
}

void unaryGradient(const kernel::UnaryGradient& k, Range rows) {
  std::visit([&](auto function) { unaryGradientWith(function, k, rows); }, k.function);
}

void multiply(kernel::Multiply k, Range rows) {
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const float* a = k.a.row(row);
    const float* b = k.b.row(k.b.rows == 1 ? 0 : row);
    writeRow(k.y, row,
             [&](auto at) { return at.load(a) * (k.b.cols == 1 ? Vec(*b) : at.load(b)); });
  }
}

void broadcastColumn(kernel::BroadcastColumn k, Range rows) {
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const Vec x = *k.x.row(row);
    writeRow(k.y, row, [&](auto) { return x; });
  }
}

void dropout(kernel::Dropout k, Range rows) {
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const RandomKey key = k.rowKeys[row];
    writeRow(k.y, row, [&](auto at) {
      float draws[kLanes];
      const auto first = static_cast<uint32_t>(at.index);
#pragma omp simd
      for (uint32_t lane = 0; lane < kLanes; ++lane) draws[lane] = key.uniform(first + lane);
      return select(AllLanes{0}.load(draws) < k.rate, 0, k.scale * at.load(k.x.row(row)));
    });
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
namespace {

double cyclesOf(const Function& function) {
  const bool isCheap = isIdentity(function) || std::holds_alternative<fn::Linear>(function) ||
                       std::holds_alternative<fn::Relu>(function);
  return isCheap ? kCopyCycles : kExpCycles;
}

}  // namespace

PADDLE_CPU_PARALLEL_KERNEL(Fill, fill, k.y.rows, k.y.cols* kCopyCycles)
PADDLE_CPU_PARALLEL_KERNEL(Unary, unary, k.y.rows, k.y.cols* cyclesOf(k.function))
PADDLE_CPU_PARALLEL_KERNEL(UnaryGradient, unaryGradient, k.dx.rows, k.dx.cols* kCopyCycles)
PADDLE_CPU_PARALLEL_KERNEL(Multiply, multiply, k.y.rows, k.y.cols* kCopyCycles)
PADDLE_CPU_PARALLEL_KERNEL(BroadcastColumn, broadcastColumn, k.y.rows, k.y.cols* kCopyCycles)
PADDLE_CPU_PARALLEL_KERNEL(Dropout, dropout, k.y.rows, k.y.cols* kExpCycles)
}  // namespace paddle::cpu
#endif
