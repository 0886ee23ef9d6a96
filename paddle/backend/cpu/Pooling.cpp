#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Pooling.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/Pooling.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// Calls `body(place, cells)` for each place of the window. Unlike `cellsAt`, it never divides.
template <class Body>
HWY_INLINE HWY_FLATTEN void forEachPlace(const Window& window, const Body& body) {
  CellBox cells{.gridHeight = window.y.input, .gridWidth = window.x.input};
  for (int64_t z = 0, place = 0; z < window.z.output; ++z) {
    cells.z = window.z.cellsAt(z);
    for (int64_t y = 0; y < window.y.output; ++y) {
      cells.y = window.y.cellsAt(y);
      for (int64_t x = 0; x < window.x.output; ++x) {
        cells.x = window.x.cellsAt(x);
        body(place++, cells);
      }
    }
  }
}

/// The larger one, or a NaN if either is.
HWY_INLINE Vec larger(Vec a, Vec b) { return select(b > a || Mask{hn::IsNaN(b.raw)}, b, a); }

HWY_FLATTEN void poolImage(PoolingShape shape, const float* x, float* y) {
  const int64_t channels = shape.channels;
  forEachPlace(shape.window, [&](int64_t place, const CellBox& cells) {
    float* out = y + place * channels;
    if (cells.size() == 0) {
      std::fill_n(out, channels, 0);
    } else if (shape.takesMax()) {
      forEachVec(channels, [&](auto at) {
        Vec peak = -kInfinity;
        cells.forEach([&](int64_t cell) { peak = larger(peak, at.load(x + cell * channels)); });
        at.store(out, peak);
      });
    } else if (cells.size() > kLongSum) {
      forEachVec(channels, [&](auto at) {
        CompensatedSum sum;
        cells.forEach([&](int64_t cell) { sum.add(at.load(x + cell * channels)); });
        at.store(out, sum.total * shape.shareOf(cells));
      });
    } else {
      const float share = shape.shareOf(cells);
      forEachVec(channels, [&](auto at) {
        Vec sum = 0;
        cells.forEach([&](int64_t cell) { sum = sum + at.load(x + cell * channels); });
        at.store(out, sum * share);
      });
    }
  });
}

void pool(const kernel::Pool& k) {
  for (int64_t image = 0; image < k.x.rows; ++image)
    poolImage(k.shape, k.x.row(image), k.y.row(image));
}

HWY_FLATTEN void addImageGradient(PoolingShape shape, const float* x, const float* y,
                                  const float* dy, float* dx) {
  const int64_t channels = shape.channels;
  forEachPlace(shape.window, [&](int64_t place, const CellBox& cells) {
    if (cells.size() == 0) return;
    const float share = shape.takesMax() ? 1 : shape.shareOf(cells);
    forEachVec(channels, [&](auto at) {
      const auto add = [&](int64_t cell, Vec term) {
        at.store(dx + cell * channels, at.load(dx + cell * channels) + term);
      };
      Vec due = at.load(dy + place * channels) * share;
      if (!shape.takesMax()) return cells.forEach([&](int64_t cell) { add(cell, due); });

      const Vec peak = at.load(y + place * channels);
      cells.forEach([&](int64_t cell) {
        const Mask wins = at.load(x + cell * channels) == peak;
        add(cell, select(wins, due, 0));
        if (shape.rule == PoolingShape::Rule::kFirstMax) due = select(wins, 0, due);
      });
    });
  });
}

void poolGradient(const kernel::PoolGradient& k) {
  for (int64_t image = 0; image < k.x.rows; ++image) {
    if (!k.dx.adds) std::fill_n(k.dx.row(image), k.dx.cols, 0);
    addImageGradient(k.shape, k.x.row(image), k.y.row(image), k.dy.row(image), k.dx.row(image));
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(Pool, pool)
PADDLE_CPU_KERNEL(PoolGradient, poolGradient)
}  // namespace paddle::cpu
#endif
