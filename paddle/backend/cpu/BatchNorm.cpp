#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/BatchNorm.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/PartialSums.h"
#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/BatchNorm.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

#include "paddle/kernels/formulas/BatchNorm-inl.h"

/// Calls `body(rows, at)` for each vector of channels in each block of rows. A channel's constants
/// then stay in registers, and the block in cache. The hardware cannot foresee such a walk, so the
/// `streams`, contiguous matrices of that width or null, are prefetched two blocks ahead.
template <size_t kStreams, class Body>
HWY_INLINE void forEachRowBlock(Range all, int64_t channels,
                                const float* const (&streams)[kStreams], const Body& body) {
  constexpr int64_t kBlockFloats = 512;
  constexpr int64_t kFloatsPerLine = 16;
  const int64_t height = std::max<int64_t>(8, kBlockFloats / channels);
  for (int64_t top = all.begin; top < all.end; top += height) {
    const Range rows{top, std::min(top + height, all.end)};
    forEachVec(channels, [&](auto at) {
      const int64_t ahead = (top + 2 * height) * channels + at.index * height;
      for (const float* stream : streams) {
        for (int64_t i = 0; stream && i < height * kLanes; i += kFloatsPerLine)
          __builtin_prefetch(stream + ahead + i);
      }
      body(rows, at);
    });
  }
}

// One pass, as in Welford's algorithm: each block is centered on the running mean, so that no large
// numbers cancel.
void momentsOfShortColumns(kernel::ColumnMoments k) {
  std::copy_n(k.x.data, k.x.cols, k.mean);
  std::fill_n(k.variance, k.x.cols, 0);
  const float inverseCount = 1.F / static_cast<float>(k.x.rows);
  forEachRowBlock({0, k.x.rows}, k.x.cols, {k.x.data}, [&](Range rows, auto at) {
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

// The moments of the chunks are merged in double, by the rule of Chan, Golub and LeVeque.
void columnMoments(const kernel::ColumnMoments& k) {
  const auto chunks = static_cast<int>(rowChunkCount(k.x));
  if (chunks == 1) return momentsOfShortColumns(k);
  const int64_t channels = k.x.cols;
  PartialSums moments(chunks, 2 * channels);
  moments.compute(k.x.rows, channels * kCopyCycles, [&](Range rows, float* part) {
    momentsOfShortColumns({.x = k.x.rowRange(rows), .mean = part, .variance = part + channels});
  });
  std::vector<double> means(channels);
  std::vector<double> variances(channels);
  for (int i = 0; i < chunks; ++i) {
    const Range rows = Partition{i, chunks}.of(k.x.rows);
    const double weight = static_cast<double>(rows.size()) / static_cast<double>(rows.end);
    const float* part = moments.parts().row(i);
    for (int64_t c = 0; c < channels; ++c) {
      const double delta = part[c] - means[c];
      means[c] += weight * delta;
      variances[c] =
          (1 - weight) * (variances[c] + weight * delta * delta) + weight * part[channels + c];
    }
  }
  std::ranges::copy(means, k.mean);
  std::ranges::copy(variances, k.variance);
}

void batchNorm(kernel::BatchNorm k, Range pixels) {
  forEachRowBlock(pixels, k.x.cols, {k.x.data, k.residual.data, k.y.data},
                  [&](Range rows, auto at) {
                    const Normalizer<Vec> normalize = normalizerOf<Vec>(k, at);
                    for (int64_t row = rows.begin; row < rows.end; ++row) {
                      Vec y = normalize(at.load(k.x.row(row)));
                      if (k.residual.data) y = y + at.load(k.residual.row(row));
                      at.store(k.y.row(row), k.fusesRelu ? value(fn::Relu{}, y) : y);
                    }
                  });
}

void sumsOfShortColumns(kernel::BatchNormGradientSums k, Range pixels) {
  std::fill_n(k.dScale, k.x.cols, 0);
  std::fill_n(k.dShift, k.x.cols, 0);
  forEachRowBlock(pixels, k.x.cols, {k.x.data, k.y.data, k.dy.data, k.dResidual.data},
                  [&](Range rows, auto at) {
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
  PartialSums parts(rowChunkCount(k.x), 2 * k.x.cols);
  parts.compute(k.x.rows, k.x.cols, [&](Range pixels, float* part) {
    kernel::BatchNormGradientSums chunk = k;
    chunk.dScale = part;
    chunk.dShift = part + k.x.cols;
    sumsOfShortColumns(chunk, pixels);
  });
  const Scratch both(2 * k.x.cols);
  const Matrix sums{both.data(), 2, k.x.cols};
  parts.writeTotal(storeIn(sums));
  std::copy_n(sums.row(0), sums.cols, k.dScale);
  std::copy_n(sums.row(1), sums.cols, k.dShift);
}

void batchNormGradient(kernel::BatchNormGradient k, Range pixels) {
  forEachRowBlock(pixels, k.x.cols, {k.x.data, k.dy.data, k.dx.data}, [&](Range rows, auto at) {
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
PADDLE_CPU_PARALLEL_KERNEL(BatchNorm, batchNorm, k.x.rows, k.x.cols* kCopyCycles)
PADDLE_CPU_KERNEL(BatchNormGradientSums, batchNormSums)
PADDLE_CPU_PARALLEL_KERNEL(BatchNormGradient, batchNormGradient, k.x.rows, k.x.cols* kCopyCycles)
}  // namespace paddle::cpu
#endif
