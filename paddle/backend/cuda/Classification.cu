#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Classification.h"

namespace paddle::cuda {
namespace {

int64_t runCount(const ConstMatrix& shape, kernel::Segments segments) {
  return segments.starts ? segments.count : shape.rows;
}

/// The numbers that share a softmax: `count` of them, from the start of `row` on.
struct Run {
  __device__ Run(const ConstMatrix& shape, kernel::Segments segments, int64_t i)
      : row(segments.starts ? segments.starts[i] : i),
        count(segments.starts ? segments.starts[i + 1] - row : shape.cols) {}

  int64_t row;
  int64_t count;
};

}  // namespace

template <>
void run(const kernel::Softmax& k, Queue& queue) {
  forEachByWarp(runCount(k.x, k.segments), queue, [=] __device__(int64_t i, Lane lane) {
    const Run own(k.x, k.segments, i);
    const float* x = k.x.row(own.row);
    float* y = k.y.row(own.row);
    const float peak = lane.max(own.count, x);
    const float sum = lane.sum(own.count, [&](int64_t c) {
      return y[c] = exp(atLeast(x[c] - peak, float{kernel::kLowestLogit}));
    });
    lane.forEach(own.count, [&](int64_t c) { y[c] /= sum; });
  });
}

template <>
void run(const kernel::SoftmaxGradient& k, Queue& queue) {
  forEachByWarp(runCount(k.y, k.segments), queue, [=] __device__(int64_t i, Lane lane) {
    const Run own(k.y, k.segments, i);
    const float* y = k.y.row(own.row);
    const float* dy = k.dy.row(own.row);
    const float mean = lane.sum(own.count, [&](int64_t c) { return y[c] * dy[c]; });
    lane.forEach(own.count, [&](int64_t c) { k.dx.write(own.row, c, y[c] * (dy[c] - mean)); });
  });
}

template <>
void run(const kernel::CrossEntropy& k, Queue& queue) {
  forEachCell(k.p.rows, 1, queue, [=] __device__(int64_t r, int64_t) {
    k.cost[r] = 0 - (k.labels[r] < 0 ? kernel::kLowestLogit : log(k.p.row(r)[k.labels[r]]));
  });
}

template <>
void run(const kernel::CrossEntropyGradient& k, Queue& queue) {
  forEachCell(k.p.rows, k.p.cols, queue, [=] __device__(int64_t r, int64_t c) {
    const float p = k.p.row(r)[c];
    const bool isLabel = c == k.labels[r];
    const float direct = isLabel ? -k.dCost[r] / p : 0;
    k.dx.write(r, c, k.throughSoftmax ? k.dCost[r] * (isLabel ? p - 1 : p) : direct);
  });
}

template <>
void run(const kernel::MissesTopK& k, Queue& queue) {
  forEachByWarp(k.scores.rows, queue, [=] __device__(int64_t r, Lane lane) {
    const float* scores = k.scores.row(r);
    const int32_t label = k.labels[r];
    const float own = label < 0 ? NAN : scores[label];
    const int ahead = lane.sum(k.scores.cols, [&](int64_t c) {
      return scores[c] > own || (scores[c] == own && c < label) ? 1 : 0;
    });
    if (lane.index == 0) k.misses[r] = ahead < k.topK && !isnan(own) ? 0 : 1;
  });
}

}  // namespace paddle::cuda
