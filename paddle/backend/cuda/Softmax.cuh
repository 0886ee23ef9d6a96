#pragma once

#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Softmax.h"

namespace paddle::cuda {

PADDLE_HOST_DEVICE inline int64_t softmaxCount(const ConstMatrix& shape,
                                               kernel::Segments segments) {
  return segments.starts ? segments.count : shape.rows;
}

/// The inputs of one softmax: `count` numbers, from the start of `row` on.
struct SoftmaxExtent {
  __device__ SoftmaxExtent(const ConstMatrix& shape, kernel::Segments segments, int64_t i)
      : row(segments.starts ? segments.starts[i] : i),
        count(segments.starts ? segments.starts[i + 1] - row : shape.cols) {}

  int64_t row;
  int64_t count;
};

inline Grid gridOf(const kernel::Softmax& k) { return {softmaxCount(k.x, k.segments) * kWarp}; }
__device__ inline void execute(const kernel::Softmax& k, Pass) {
  forEachByWarp(softmaxCount(k.x, k.segments), [&](int64_t i, Lane lane) {
    const SoftmaxExtent own(k.x, k.segments, i);
    const float* x = k.x.row(own.row);
    float* y = k.y.row(own.row);
    const float peak = lane.max(own.count, x);
    const float sum = lane.sum(own.count, [&](int64_t c) {
      return y[c] = exp(atLeast(x[c] - peak, float{kernel::kLowestLogit}));
    });
    lane.forEach(own.count, [&](int64_t c) { y[c] /= sum; });
  });
}

inline Grid gridOf(const kernel::SoftmaxGradient& k) {
  return {softmaxCount(k.y, k.segments) * kWarp};
}
__device__ inline void execute(const kernel::SoftmaxGradient& k, Pass) {
  forEachByWarp(softmaxCount(k.y, k.segments), [&](int64_t i, Lane lane) {
    const SoftmaxExtent own(k.y, k.segments, i);
    const float* y = k.y.row(own.row);
    const float* dy = k.dy.row(own.row);
    const float mean = lane.sum(own.count, [&](int64_t c) { return y[c] * dy[c]; });
    lane.forEach(own.count, [&](int64_t c) { k.dx.write(own.row, c, y[c] * (dy[c] - mean)); });
  });
}

inline Grid gridOf(const kernel::CrossEntropy& k) { return {k.p.rows}; }
__device__ inline void execute(const kernel::CrossEntropy& k, Pass) {
  forEachElement(k.p.rows, 1, [&](int64_t r, int64_t) {
    k.cost[r] = 0 - (k.labels[r] < 0 ? kernel::kLowestLogit : log(k.p.row(r)[k.labels[r]]));
  });
}

inline Grid gridOf(const kernel::CrossEntropyGradient& k) { return {k.p.size()}; }
__device__ inline void execute(const kernel::CrossEntropyGradient& k, Pass) {
  forEachElement(k.p.rows, k.p.cols, [&](int64_t r, int64_t c) {
    const float p = k.p.row(r)[c];
    const bool isLabel = c == k.labels[r];
    const float direct = isLabel ? -k.dCost[r] / p : 0;
    k.dx.write(r, c, k.throughSoftmax ? k.dCost[r] * (isLabel ? p - 1 : p) : direct);
  });
}

}  // namespace paddle::cuda
