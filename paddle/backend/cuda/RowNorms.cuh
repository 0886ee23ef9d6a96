#pragma once

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/RowNorms.h"

namespace paddle::cuda {

struct NormalizedRow {
  __device__ NormalizedRow(const float* row, int64_t count, kernel::RowNormSettings settings,
                           Lane lane)
      : x(row) {
    const auto n = static_cast<float>(count);
    if (settings.centers) mean = lane.sum(count, [&](int64_t c) { return x[c]; }) / n;
    const float squares = lane.sum(count, [&](int64_t c) { return (x[c] - mean) * (x[c] - mean); });
    inverseStd = 1 / sqrt(squares / n + settings.epsilon);
  }

  __device__ float operator()(int64_t c) const { return (x[c] - mean) * inverseStd; }

  const float* x;
  float mean = 0;
  float inverseStd = 0;
};

inline Grid gridOf(const kernel::RowNorm& k) { return {k.x.rows * kWarp}; }
__device__ inline void execute(const kernel::RowNorm& k, Pass) {
  forEachByWarp(k.x.rows, [&](int64_t r, Lane lane) {
    const NormalizedRow normalized(k.x.row(r), k.x.cols, k.settings, lane);
    lane.forEach(k.x.cols, [&](int64_t c) {
      k.y.row(r)[c] = normalized(c) * k.gain[c] + (k.bias ? k.bias[c] : 0);
    });
  });
}

inline Grid gridOf(const kernel::RowNormGradient& k) { return {k.x.rows * kWarp}; }
__device__ inline void execute(const kernel::RowNormGradient& k, Pass) {
  const int64_t count = k.x.cols;
  forEachByWarp(k.x.rows, [&](int64_t r, Lane lane) {
    const NormalizedRow normalized(k.x.row(r), count, k.settings, lane);
    const float* dy = k.dy.row(r);
    const auto g = [&](int64_t c) { return dy[c] * k.gain[c]; };
    const float mean = k.settings.centers ? lane.sum(count, g) / static_cast<float>(count) : 0;
    const float slope = lane.sum(count, [&](int64_t c) { return g(c) * normalized(c); }) /
                        static_cast<float>(count);
    lane.forEach(count, [&](int64_t c) {
      if (k.dGainOfRows.data) k.dGainOfRows.row(r)[c] = dy[c] * normalized(c);
      if (k.dx.data)
        k.dx.write(r, c, (g(c) - mean - slope * normalized(c)) * normalized.inverseStd);
    });
  });
}

}  // namespace paddle::cuda
