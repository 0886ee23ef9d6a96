#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/BatchNorm.h"

namespace paddle::cuda {

#include "paddle/kernels/formulas/BatchNorm-inl.h"

struct Channel {
  int64_t index;

  __device__ float load(const float* array) const { return array[index]; }
};

/// sums[column] = scale · Σ `term(row, column)`, with one call for each element. An image has few
/// channels and many pixels, so each row of `parts` first sums some of the rows.
template <class Term>
void sumColumns(int64_t rows, Matrix parts, float scale, float* sums, StreamContext& context,
                Term term) {
  launchForEachElement(parts.rows, parts.cols, context, [=] __device__(int64_t part, int64_t c) {
    parts.row(part)[c] =
        partOfColumnSum(part, parts.rows, rows, [&](int64_t r) { return term(r, c); });
  });
  launchForEachByWarp(parts.cols, context, [=] __device__(int64_t c, Lane lane) {
    const auto sum = static_cast<float>(
        lane.sum(parts.rows, [&](int64_t part) { return double{parts.row(part)[c]}; }));
    if (lane.index == 0) sums[c] = scale * sum;
  });
}

template <>
void run(const kernel::ColumnMoments& k, StreamContext& context) {
  const float inverseCount = 1.F / static_cast<float>(k.x.rows);
  sumColumns(k.x.rows, k.partialSums, inverseCount, k.mean, context,
             [=] __device__(int64_t r, int64_t c) { return k.x.row(r)[c]; });
  sumColumns(k.x.rows, k.partialSums, inverseCount, k.variance, context,
             [=] __device__(int64_t r, int64_t c) {
               const float delta = k.x.row(r)[c] - k.mean[c];
               return delta * delta;
             });
}

template <>
void run(const kernel::BatchNorm& k, StreamContext& context) {
  launchForEachElement(k.x.rows, k.x.cols, context, [=] __device__(int64_t r, int64_t c) {
    float y = normalizerOf<float>(k, Channel{c})(k.x.row(r)[c]);
    if (k.residual.data) y += k.residual.row(r)[c];
    k.y.row(r)[c] = k.fusesRelu ? value(fn::Relu{}, y) : y;
  });
}

template <>
void run(const kernel::BatchNormGradientSums& k, StreamContext& context) {
  sumColumns(k.x.rows, k.partialSums, 1, k.dShift, context, [=] __device__(int64_t r, int64_t c) {
    float& dy = k.dy.row(r)[c];
    if (k.fusesRelu) dy = select(k.y.row(r)[c] > 0, dy, 0);
    if (k.dResidual.data) k.dResidual.write(r, c, dy);
    return dy;
  });
  sumColumns(k.x.rows, k.partialSums, 1, k.dScale, context, [=] __device__(int64_t r, int64_t c) {
    return k.dy.row(r)[c] * (k.x.row(r)[c] - k.statistics.mean[c]) *
           inverseStd<float>(k.statistics, Channel{c});
  });
}

template <>
void run(const kernel::BatchNormGradient& k, StreamContext& context) {
  launchForEachElement(k.x.rows, k.x.cols, context, [=] __device__(int64_t r, int64_t c) {
    k.dx.write(r, c, normalizerGradientOf<float>(k, Channel{c})(k.x.row(r)[c], k.dy.row(r)[c]));
  });
}

}  // namespace paddle::cuda
