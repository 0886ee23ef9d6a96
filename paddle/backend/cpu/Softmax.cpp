#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Softmax.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/Softmax.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// Calls `body(first row, count)` for each softmax in `items`: that of a row, or of a segment.
template <class Body>
HWY_INLINE void forEachSoftmax(const ConstMatrix& shape, kernel::Segments segments, Range items,
                               const Body& body) {
  const int32_t* starts = segments.starts;
  for (int64_t i = items.begin; i < items.end; ++i) {
    body(starts ? starts[i] : i, starts ? starts[i + 1] - starts[i] : shape.cols);
  }
}

void softmax(kernel::Softmax k, Range items) {
  forEachSoftmax(k.x, k.segments, items, [&](int64_t row, int64_t count) {
    const float* x = k.x.row(row);
    float* y = k.y.row(row);
    Vec peaks = -kInfinity;
    forEachVec(count, [&](auto at) { peaks = atLeast(peaks, at.pad(at.load(x), -kInfinity)); });
    const float peak = maxOfLanes(peaks);
    const float scale = 1 / sumOver(count, [&](auto at) {
                          const Vec e = exp(atLeast(at.load(x) - peak, Vec(kernel::kLowestLogit)));
                          at.store(y, e);
                          return e;
                        });
    write(y, count, false, [&](auto at) { return scale * at.load(y); });
  });
}

void softmaxGradient(kernel::SoftmaxGradient k, Range items) {
  forEachSoftmax(k.y, k.segments, items, [&](int64_t row, int64_t count) {
    const float* y = k.y.row(row);
    const float* dy = k.dy.row(row);
    const float mean = sumOver(count, [&](auto at) { return at.load(y) * at.load(dy); });
    write(k.dx.row(row), count, k.dx.accumulates,
          [&](auto at) { return at.load(y) * (at.load(dy) - mean); });
  });
}

void crossEntropy(kernel::CrossEntropy k) {
  const float least = std::exp(kernel::kLowestLogit);
  for (int64_t row = 0; row < k.p.rows; ++row)
    k.cost[row] = k.labels[row] < 0 ? least : k.p.row(row)[k.labels[row]];
  write(k.cost, k.p.rows, false, [&](auto at) { return 0 - log(at.load(k.cost)); });
}

void crossEntropyGradient(kernel::CrossEntropyGradient k, Range rows) {
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const float* p = k.p.row(row);
    const float dCost = k.dCost[row];
    const int32_t label = k.labels[row];
    float& atLabel = k.dx.row(row)[label];
    const float before = k.dx.accumulates ? atLabel : 0;
    writeRow(k.dx, row, [&](auto at) { return k.throughSoftmax ? dCost * at.load(p) : Vec(0); });
    atLabel = before + (k.throughSoftmax ? dCost * (p[label] - 1) : -dCost / p[label]);
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
namespace {

int64_t softmaxCount(const auto& k) { return k.segments.starts ? k.segments.count : k.y.rows; }
int64_t meanLength(const auto& k) { return k.y.size() / std::max<int64_t>(1, softmaxCount(k)); }

}  // namespace

PADDLE_CPU_PARALLEL_KERNEL(Softmax, softmax, softmaxCount(k), 60 + meanLength(k) * kExpCycles)
PADDLE_CPU_PARALLEL_KERNEL(SoftmaxGradient, softmaxGradient, softmaxCount(k), 20 + meanLength(k))
PADDLE_CPU_KERNEL(CrossEntropy, crossEntropy)
PADDLE_CPU_PARALLEL_KERNEL(CrossEntropyGradient, crossEntropyGradient, k.p.rows,
                           20 + k.p.cols * kCopyCycles)
}  // namespace paddle::cpu
#endif
