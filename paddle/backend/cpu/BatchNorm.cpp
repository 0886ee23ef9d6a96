#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/BatchNorm.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/BlockedSums.h"
#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/BatchNorm.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

#include "paddle/kernels/formulas/BatchNorm-inl.h"

/// Calls `body(rows, at)` for each vector of channels in each block of rows. A channel's constants
/// then stay in registers, and the block in cache.
template <class Body>
HWY_INLINE void forEachRowBlock(const ConstMatrix& x, const Body& body) {
  constexpr int64_t kBlockFloats = 1024;
  const int64_t height = std::max<int64_t>(8, kBlockFloats / x.cols);
  for (int64_t top = 0; top < x.rows; top += height) {
    const Range rows{top, std::min(top + height, x.rows)};
    forEachVec(x.cols, [&](auto at) { body(rows, at); });
  }
}

// One pass, as in Welford's algorithm: each block is centered on the running mean, so that no large
// numbers cancel.
void momentsOfShortColumns(kernel::ColumnMoments k) {
  std::copy_n(k.x.data, k.x.cols, k.mean);
  std::fill_n(k.variance, k.x.cols, 0);
  const float inverseCount = 1.F / static_cast<float>(k.x.rows);
  forEachRowBlock(k.x, [&](Range rows, auto at) {
    const Vec mean = at.load(k.mean);
    Vec sum = 0;
    Vec squares = 0;
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      const Vec delta = at.load(k.x.row(row)) - mean;
      sum = sum + delta;
      squares = squares + delta * delta;
    }
    const Vec step = sum / static_cast<float>(rows.end);
    at.store(k.mean, mean + step);
    at.store(k.variance, at.load(k.variance) + (squares - sum * step) * inverseCount);
  });
}

// Long columns merge the moments of their blocks in double, by the rule of Chan, Golub and LeVeque.
void columnMoments(const kernel::ColumnMoments& k) {
  if (k.x.rows <= kLongColumn) return momentsOfShortColumns(k);
  std::vector<double> means(k.x.cols);
  std::vector<double> variances(k.x.cols);
  forEachBlock(k.x.rows, kRowsPerBlock, [&](Range rows) {
    momentsOfShortColumns({.x = k.x.rowRange(rows), .mean = k.mean, .variance = k.variance});
    const double weight = static_cast<double>(rows.size()) / static_cast<double>(rows.end);
    for (int64_t c = 0; c < k.x.cols; ++c) {
      const double delta = k.mean[c] - means[c];
      means[c] += weight * delta;
      variances[c] =
          (1 - weight) * (variances[c] + weight * delta * delta) + weight * k.variance[c];
    }
  });
  std::ranges::copy(means, k.mean);
  std::ranges::copy(variances, k.variance);
}

void batchNorm(kernel::BatchNorm k) {
  forEachRowBlock(k.x, [&](Range rows, auto at) {
    const Normalizer<Vec> normalize = normalizerOf<Vec>(k, at);
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      Vec y = normalize(at.load(k.x.row(row)));
      if (k.residual.data) y = y + at.load(k.residual.row(row));
      at.store(k.y.row(row), k.fusesRelu ? value(fn::Relu{}, y) : y);
    }
  });
}

template <class At>
HWY_INLINE void writeAt(const OutputView& out, int64_t row, At at, Vec x) {
  at.store(out.row(row), out.accumulates ? at.load(out.row(row)) + x : x);
}

void sumsOfShortColumns(kernel::BatchNormGradientSums k) {
  std::fill_n(k.dScale, k.x.cols, 0);
  std::fill_n(k.dShift, k.x.cols, 0);
  forEachRowBlock(k.x, [&](Range rows, auto at) {
    const Vec mean = at.load(k.statistics.mean);
    Vec sum = 0;
    Vec moment = 0;
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      Vec dy = at.load(k.dy.row(row));
      if (k.fusesRelu) {
        dy = select(at.load(k.y.row(row)) > 0, dy, 0);
        at.store(k.dy.row(row), dy);
      }
      if (k.dResidual.data) writeAt(k.dResidual, row, at, dy);
      sum = sum + dy;
      moment = moment + dy * (at.load(k.x.row(row)) - mean);
    }
    at.store(k.dShift, at.load(k.dShift) + sum);
    at.store(k.dScale, at.load(k.dScale) + moment);
  });
  write(k.dScale, k.x.cols, false,
        [&](auto at) { return at.load(k.dScale) * inverseStd<Vec>(k.statistics, at); });
}

void batchNormSums(const kernel::BatchNormGradientSums& k) {
  if (k.x.rows <= kLongColumn) return sumsOfShortColumns(k);
  std::vector<float> both(2 * k.x.cols);
  const Matrix sums{both.data(), 2, k.x.cols};
  sumByBlocks(k.x.rows, storeIn(sums), [&](Range rows, const Matrix& part) {
    kernel::BatchNormGradientSums block = k;
    block.x = k.x.rowRange(rows);
    block.dy = k.dy.rowRange(rows);
    if (k.fusesRelu) block.y = k.y.rowRange(rows);
    if (k.dResidual.data) block.dResidual = {k.dResidual.rowRange(rows), k.dResidual.accumulates};
    block.dScale = part.row(0);
    block.dShift = part.row(1);
    sumsOfShortColumns(block);
  });
  std::copy_n(sums.row(0), sums.cols, k.dScale);
  std::copy_n(sums.row(1), sums.cols, k.dShift);
}

void batchNormGradient(kernel::BatchNormGradient k) {
  forEachRowBlock(k.x, [&](Range rows, auto at) {
    const NormalizerGradient<Vec> gradient = normalizerGradientOf<Vec>(k, at);
    for (int64_t row = rows.begin; row < rows.end; ++row)
      writeAt(k.dx, row, at, gradient(at.load(k.x.row(row)), at.load(k.dy.row(row))));
  });
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(ColumnMoments, columnMoments)
PADDLE_CPU_KERNEL(BatchNorm, batchNorm)
PADDLE_CPU_KERNEL(BatchNormGradientSums, batchNormSums)
PADDLE_CPU_KERNEL(BatchNormGradient, batchNormGradient)
}  // namespace paddle::cpu
#endif
