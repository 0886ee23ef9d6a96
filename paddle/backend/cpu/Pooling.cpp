#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Pooling.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/Pooling.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

/// Calls `body(output pixel, input pixels)` for each window. Unlike `inputsOf`, it never divides.
template <class Body>
HWY_INLINE HWY_FLATTEN void forEachWindow(const Window& window, const Body& body) {
  PixelBox pixels{.gridHeight = window.y.input, .gridWidth = window.x.input};
  for (int64_t z = 0, output = 0; z < window.z.output; ++z) {
    pixels.z = window.z.inputsOf(z);
    for (int64_t y = 0; y < window.y.output; ++y) {
      pixels.y = window.y.inputsOf(y);
      for (int64_t x = 0; x < window.x.output; ++x) {
        pixels.x = window.x.inputsOf(x);
        body(output++, pixels);
      }
    }
  }
}

/// The larger one, or a NaN if either is.
HWY_INLINE Vec larger(Vec a, Vec b) { return select(b > a || Mask{hn::IsNaN(b.raw)}, b, a); }

HWY_FLATTEN void poolImage(PoolingShape shape, const float* x, float* y) {
  const int64_t channels = shape.channels;
  forEachWindow(shape.window, [&](int64_t output, const PixelBox& pixels) {
    float* out = y + output * channels;
    if (pixels.size() == 0) {
      std::fill_n(out, channels, 0);
    } else if (shape.takesMax()) {
      forEachVec(channels, [&](auto at) {
        Vec peak = -kInfinity;
        pixels.forEach([&](int64_t pixel) { peak = larger(peak, at.load(x + pixel * channels)); });
        at.store(out, peak);
      });
    } else if (pixels.size() > kLongSum) {
      forEachVec(channels, [&](auto at) {
        CompensatedSum sum;
        pixels.forEach([&](int64_t pixel) { sum.add(at.load(x + pixel * channels)); });
        at.store(out, sum.total * shape.weightOf(pixels));
      });
    } else {
      const float weight = shape.weightOf(pixels);
      forEachVec(channels, [&](auto at) {
        Vec sum = 0;
        pixels.forEach([&](int64_t pixel) { sum = sum + at.load(x + pixel * channels); });
        at.store(out, sum * weight);
      });
    }
  });
}

void pool(const kernel::Pool& k, Range images) {
  for (int64_t image = images.begin; image < images.end; ++image)
    poolImage(k.shape, k.x.row(image), k.y.row(image));
}

HWY_FLATTEN void addImageGradient(PoolingShape shape, const float* x, const float* y,
                                  const float* dy, float* dx) {
  const int64_t channels = shape.channels;
  forEachWindow(shape.window, [&](int64_t output, const PixelBox& pixels) {
    if (pixels.size() == 0) return;
    const float weight = shape.takesMax() ? 1 : shape.weightOf(pixels);
    forEachVec(channels, [&](auto at) {
      const auto add = [&](int64_t pixel, Vec term) {
        at.store(dx + pixel * channels, at.load(dx + pixel * channels) + term);
      };
      Vec gradient = at.load(dy + output * channels) * weight;
      if (!shape.takesMax()) return pixels.forEach([&](int64_t pixel) { add(pixel, gradient); });

      const Vec peak = at.load(y + output * channels);
      pixels.forEach([&](int64_t pixel) {
        const Mask isMax = at.load(x + pixel * channels) == peak;
        add(pixel, select(isMax, gradient, 0));
        if (shape.rule == PoolingShape::Rule::kFirstMax) gradient = select(isMax, 0, gradient);
      });
    });
  });
}

void poolGradient(const kernel::PoolGradient& k, Range images) {
  for (int64_t image = images.begin; image < images.end; ++image) {
    if (!k.dx.accumulates) std::fill_n(k.dx.row(image), k.dx.cols, 0);
    addImageGradient(k.shape, k.x.row(image), k.y.row(image), k.dy.row(image), k.dx.row(image));
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_PARALLEL_KERNEL(Pool, pool, k.x.rows, k.x.cols)
PADDLE_CPU_PARALLEL_KERNEL(PoolGradient, poolGradient, k.x.rows, k.x.cols)
}  // namespace paddle::cpu
#endif
